#include "support/test.h"

#include <hwy/targets.h>

#include <filesystem>
#include <map>

namespace test {
namespace {

bool cuda = false;
bool stand_in = false;

std::vector<std::string>& notes() {
  thread_local std::vector<std::string> stack;
  return stack;
}

std::multimap<std::string, void (*)(TCase*)>& registry() {
  static std::multimap<std::string, void (*)(TCase*)> tests;
  return tests;
}

}  // namespace

bool on_cuda() { return cuda; }
bool on_stand_in() { return stand_in; }

void on_each_target(const std::function<void()>& body) {
  if (cuda) return body();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const Note note(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

bool register_test(const char* file, void (*add)(TCase*)) noexcept {
  registry().emplace(std::filesystem::path(file).stem(), add);
  return true;
}

int rounds(int usual) {
  const char* effort = g_getenv("CUDAOPS_TEST_EFFORT");
  return effort != nullptr ? static_cast<int>(std::ceil(usual * g_ascii_strtod(effort, nullptr)))
                           : usual;
}

void wait_until(const std::function<bool()>& condition, const char* hang) {
  const gint64 deadline = g_get_monotonic_time() + gint64{60} * G_USEC_PER_SEC;
  while (!condition()) {
    EXPECT(g_get_monotonic_time() < deadline, hang);
    g_usleep(500);
  }
}

Note::Note(std::string note) { notes().push_back(std::move(note)); }
Note::~Note() { notes().pop_back(); }

void report_failure(const char* file, int line, const std::string& what) {
  // Printed here, as gst-check limits the length of its messages.
  g_printerr("%s:%d: %s\n", file, line, what.c_str());
  for (const std::string& note : notes()) g_printerr("  with %s\n", note.c_str());
  notes().clear();
  // With no fork, the end of the next test would wait for ever for this one's pipeline.
  if (cuda && !stand_in) {
    (void)std::fflush(nullptr);
    std::_Exit(1);
  }
  _ck_assert_failed(file, line, "see above", nullptr);
  std::abort();
}

}  // namespace test

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "cpu";
  test::stand_in = mode == "stand-in";
  test::cuda = mode == "cuda" || test::stand_in;
  // CUDA does not survive a fork, and starting it for each test is slow.
  if (mode == "cuda") g_setenv("CK_FORK", "no", TRUE);
  gst_check_init(nullptr, nullptr);
  if (mode == "cuda" && !test::gpu_is_usable()) {
    g_print("Skipped: no usable GPU.\n");
    return 77;
  }

  Suite* suite = suite_create(argc > 2 ? argv[2] : "all");
  TCase* tests = tcase_create("general");
  tcase_set_timeout(tests, test::rounds(120) + 120);
  suite_add_tcase(suite, tests);
  int count = 0;
  for (const auto& [name, add] : test::registry()) {
    if (argc > 2 && name != argv[2]) continue;
    add(tests);
    ++count;
  }
  const int failed = count > 0 ? gst_check_run_suite(suite, "cudaops", __FILE__) : 1;
  // A failed test leaves its pipeline running, which GStreamer would wait for at exit.
  if (failed > 0) {
    (void)std::fflush(nullptr);
    std::_Exit(1);
  }
}
