// Runs the rows through Google Benchmark, and prints them as Markdown.
#include "bench/rows.h"

#include <benchmark/benchmark.h>
#include <gst/gst.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <random>

namespace bench {
namespace {

constexpr int kRepetitions = 5;

struct Row {
  std::string name;
  std::string id;
};

struct Section {
  Table table;
  std::string heading;
  std::vector<Row> rows;
};

std::vector<Section>& sections() {
  static std::vector<Section> all;
  return all;
}

class MarkdownReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      for (const auto& [column, figure] : run.counters) {
        std::vector<double>& figures = figures_[run.run_name.function_name + column];
        figures.push_back(figure);
        std::ranges::sort(figures);
      }
    }
  }

  void Finalize() override {
    for (const Section& section : sections()) print(section);
  }

 private:
  double median(const std::string& id) const {
    const auto found = figures_.find(id);
    return found == figures_.end() ? NAN : found->second[found->second.size() / 2];
  }

  /// The median, and half the range of the middle three.
  void print_figure(const std::string& id) const {
    const double figure = median(id);
    if (std::isnan(figure)) return g_print(" |");
    const std::vector<double>& figures = figures_.at(id);
    const double spread = (figures[kRepetitions - 2] - figures[1]) / 2;
    g_print(" %.*f ±%.0f%% |", figure < 1000 ? 1 : 0, figure,
            spread == 0 ? 0 : 100 * spread / figure);
  }

  void print_beside(const std::string& id, double ours) const {
    print_figure(id);
    std::isnan(median(id)) ? g_print(" |") : g_print(" %.2f |", median(id) / ours);
  }

  void print(const Section& section) const {
    const Table& table = section.table;
    std::vector<double> speedups;
    for (const Row& row : section.rows) {
      const double ours = median(row.id + "ours");
      if (std::isnan(ours)) continue;
      if (speedups.empty()) print_head(section);
      g_print("| %s |", row.name.c_str());
      print_figure(row.id + "ours");
      if (!table.peer.empty()) print_beside(row.id + "peer", ours);
      if (!table.ceiling.empty()) print_beside(row.id + "ceiling", ours);
      g_print("\n");
      speedups.push_back(median(row.id + "peer") / ours);
    }
    std::erase_if(speedups, [](double speedup) { return std::isnan(speedup); });
    if (!table.has_mean || speedups.empty()) return;
    double log_sum = 0;
    for (const double speedup : speedups) log_sum += std::log(speedup);
    g_print("\nGeometric mean of %s / ours: %.2f; at worst %.2f\n", table.peer.c_str(),
            std::exp(log_sum / static_cast<double>(speedups.size())), std::ranges::min(speedups));
  }

  static void print_head(const Section& section) {
    const std::string unit = std::string(", ") + section.table.unit.name + " |";
    std::string head = "| Case | Ours" + unit;
    std::string rule = "|---|--:|";
    for (const std::string& other : {section.table.peer, section.table.ceiling}) {
      if (other.empty()) continue;
      head.append(" ").append(other).append(unit).append(" ").append(other).append(" / ours |");
      rule += "--:|--:|";
    }
    g_print("\n### %s\n\n%s\n%s\n", section.heading.c_str(), head.c_str(), rule.c_str());
  }

  std::map<std::string, std::vector<double>> figures_;
};

}  // namespace

void add_row(const Table& table, const Size& size, const std::string& name, const Timing& ours,
             const Timing& peer, const Timing& ceiling) {
  const std::string heading = table.title + (*size.name != 0 ? ", " : "") + size.name;
  auto section = std::ranges::find(sections(), heading, &Section::heading);
  if (section == sections().end()) section = sections().insert(section, {table, heading, {}});
  const std::string id = heading + "/" + name;
  section->rows.push_back({name, id});

  // The columns take turns, so that a change in the machine's load falls on all of them.
  const auto run = [=, unit = table.unit](benchmark::State& state) {
    while (state.KeepRunning()) {
      for (const auto& [column, timing] :
           {std::pair{"ours", ours}, {"peer", peer}, {"ceiling", ceiling}}) {
        if (timing) state.counters[column] = timing() / unit.size;
      }
    }
  };
  benchmark::RegisterBenchmark(id.c_str(), run)->Iterations(1)->Repetitions(kRepetitions);
}

double time_calls(int calls, const std::function<void(int)>& body) {
  body(0);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= calls; ++i) body(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

void fill_with_noise(std::uint8_t* bytes, std::size_t size) {
  static const std::vector<std::uint8_t> noise = [] {
    std::vector<std::uint8_t> block(1'000'003);
    std::ranges::generate(block, std::mt19937(block.size()));
    return block;
  }();
  for (std::size_t done = 0; done < size; done += noise.size()) {
    std::memcpy(bytes + done, noise.data(), std::min(noise.size(), size - done));
  }
}

void give_up(const std::string& why) {
  std::cerr << "bench: " << why << '\n';
  std::_Exit(1);
}

}  // namespace bench

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  // UTF-8 in any locale.
  g_set_print_handler([](const char* text) { std::cout << text; });
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
#ifdef CUDAOPS_TEST_CUDA
  if (bench::has_gpu()) {
    bench::add_gpu_kernels();
    bench::add_gpu_pipelines();
  }
#endif
  bench::add_cpu_kernels();
  bench::add_cpu_pipelines();
  bench::MarkdownReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
