// Which samples cudaredact hides, what they become, and that nothing of them leaks.
#include <utility>

#include "elements/detections.h"
#include "elements/seeded_checks.h"
#include "reference/colour.h"
#include "reference/hiding.h"
#include "reference/views.h"
#include "support/noise.h"

namespace test {
namespace {

using reference::Share;

/// Random regions of every source on a random picture.
class Redaction {
 public:
  Redaction(Random& random, const std::string& format, int width, int height)
      : main_(random_picture(random, format, width, height)),
        style_(random.pick<std::string>({"fill", "pixelate", "blur"})),
        colour_(random.between(0, 0xFFFFFF)),
        block_size_(random.pick<int>({0, 1, 4, 7, 12, 20, 64, 190, 700})),
        inverts_(random.one_in(4)),
        tag_(random.one_in(2) ? "rotate-0" : random.pick(reference::orientation_tags())),
        where_(random.one_in(2) && fits_cuda_memory(main_) ? Where::kCuda : Where::kSystem),
        writable_(random.one_in(2)) {
    const auto place = [&](int size) { return random.between(-size, 5 * size) / 4.0; };
    for (int n = random.between(0, 3); n > 0; --n) {
      std::vector<double>& numbers = regions_.emplace_back();
      for (int corners = random.one_in(2) ? 2 : random.between(3, 6); corners > 0; --corners)
        numbers.insert(numbers.end(), {place(seen_width()), place(seen_height())});
      if (numbers.size() == 4)
        numbers = {numbers[0], numbers[1], std::abs(numbers[2]) / 2, std::abs(numbers[3]) / 2};
      if (!is_sound(numbers)) regions_.pop_back();
    }
    const int most = random.one_in(10) ? 500 : 3;
    for (int n = random.between(0, most); n > 0; --n) {
      detections_.push_back({random.between(-3, width), random.between(-3, height),
                             random.between(0, most > 3 ? 5 : width / 2),
                             random.between(0, most > 3 ? 5 : height / 2)});
    }
    if (random.one_in(3)) draw_mask(random);
  }

  /// Small boxes alone, of which many have no neighbour.
  Redaction(Random& random, std::string style, bool inverts, int boxes)
      : main_(random_picture(random, "NV12", 320, 160)),
        style_(std::move(style)),
        block_size_(4),
        inverts_(inverts) {
    for (int i = 0; i < boxes; ++i)
      detections_.push_back({random.between(0, 318), random.between(0, 158), 2, 2});
  }

  const Picture& main() const { return main_; }
  bool fills() const { return style_ == "fill"; }

  int block() const {
    if (block_size_ > 0) return (block_size_ + 3) / 4 * 4;
    const int shorter = std::min(main_.width(), main_.height());
    double widest = 0;
    for (const Detection& box : detections_)
      widest = std::max(widest, static_cast<double>(std::min(box.width, box.height)));
    for (const std::vector<double>& numbers : regions_)
      widest = std::max(widest, shorter_side(numbers));
    int block = (shorter + 63) / 64 * 4;
    while (!inverts_ && 4 * block < std::min(widest, 2.0 * shorter)) block *= 2;
    return block;
  }

  std::string description() const {
    std::string regions;
    for (const std::vector<double>& numbers : regions_) {
      regions += regions.empty() ? "<" : ",<";
      for (std::size_t i = 0; i < numbers.size(); ++i)
        regions += text(i > 0 ? "," : "", numbers[i] / (i % 2 == 0 ? seen_width() : seen_height()));
      regions += ">";
    }
    return text("cudaredact margin=0 mask-threshold=0.5 style=", style_, " color=", colour_,
                " block-size=", block_size_, " invert=", inverts_, " regions=<", regions, ">");
  }

  std::string account() const {
    return text(description(), " on ", main_.caps(), ", ", tag_, ", ", detections_.size(),
                " detections, mask ", mask_ ? mask_->caps() + " " + channel_ : "none");
  }

  Picture run(const Picture& main, const std::string& more = "") const {
    Rig rig(description() + more);
    if (mask_) rig.still("mask", *mask_, "upright=true channel=" + channel_);
    rig.set_orientation(caps_of(main, where_), tag_);
    rig.set_dresser([&](GstBuffer* frame) { attach(frame, detections_); });
    return rig.run(main, where_, writable_);
  }

  std::map<std::size_t, reference::HiddenSample> hidden() const {
    return reference::hidden_samples(main_, [&](int x, int y) {
      const auto [seen_x, seen_y] =
          reference::seen_place(tag_, x, y, main_.width(), main_.height());
      Share share = mask_ ? share_of_mask(seen_x, seen_y) : Share::kNone;
      for (const std::vector<double>& numbers : regions_)
        share = std::max(share, reference::share_of(numbers, seen_x, seen_y));
      for (const Detection& box : detections_) {
        if (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height)
          share = Share::kWhole;
      }
      return inverts_ ? share != Share::kWhole : share != Share::kNone;
    });
  }

  void check(const Picture& result) const {
    const auto samples = hidden();
    const reference::BlockMeans means(main_, block());
    const Picture sdr("RGBA", 1, 1);
    reference::Colour fill{(colour_ >> 16) / 255.0, (colour_ >> 8 & 255) / 255.0,
                           (colour_ & 255) / 255.0, 1};
    if (reference::differs_in_transfer(sdr, main_)) fill = reference::convert(fill, sdr, main_, {});
    fill = reference::encode(main_, fill);
    for (const auto& [address, sample] :
         reference::hidden_samples(main_, [](int, int) { return true; })) {
      const auto [c, x, y] = sample;
      double wanted = means.pixelated(sample);
      double bound = 0;
      if (!samples.contains(address)) {
        EXPECT(result.word(c, x, y) == main_.word(c, x, y), "component ", c, " at ", x, ",", y);
        continue;
      }
      if (style_ != "pixelate") {
        wanted = fills() ? std::min<double>(fill[c], main_.max_code()) : means.blurred(sample);
        bound = 0.5 + 1e-6 * main_.max_code();
      }
      const int code = result.code(c, x, y);
      EXPECT(std::abs(code - wanted) <= bound, "component ", c, " at ", x, ",", y, " is ", code,
             ", not ", wanted);
      EXPECT_EQ(result.word(c, x, y), code << main_.info().finfo->shift[c]);
    }
  }

 private:
  int seen_width() const { return reference::swaps_sides(tag_) ? main_.height() : main_.width(); }
  int seen_height() const { return reference::swaps_sides(tag_) ? main_.width() : main_.height(); }

  static double shorter_side(const std::vector<double>& numbers) {
    if (numbers.size() == 4) return std::min(numbers[2], numbers[3]);
    double sides = INFINITY;
    for (const std::size_t axis : {0, 1}) {
      std::vector<double> places;
      for (std::size_t i = axis; i < numbers.size(); i += 2) places.push_back(numbers[i]);
      sides = std::min(sides, std::ranges::max(places) - std::ranges::min(places));
    }
    return sides;
  }

  /// It has an area, and some of that is on the picture.
  bool is_sound(const std::vector<double>& n) const {
    if (n.size() == 4)
      return n[2] > 0 && n[3] > 0 && n[0] < seen_width() && n[1] < seen_height() &&
             n[0] + n[2] > 0 && n[1] + n[3] > 0;
    bool has_corner_inside = false;
    for (std::size_t i = 0; i < n.size(); i += 2)
      has_corner_inside = has_corner_inside || (n[i] > 0 && n[i] < seen_width() && n[i + 1] > 0 &&
                                                n[i + 1] < seen_height());
    return has_corner_inside && (n[2] - n[0]) * (n[5] - n[1]) != (n[3] - n[1]) * (n[4] - n[0]);
  }

  void draw_mask(Random& random) {
    const bool is_same_size = random.one_in(3);
    mask_ = Picture(random_format(random), is_same_size ? seen_width() : random.between(1, 90),
                    is_same_size ? seen_height() : random.between(1, 90),
                    "colorimetry=(string)1:0:0:0");
    channel_ = mask_->has_alpha() ? random.pick<std::string>({"color", "alpha", "inverse-alpha"})
                                  : "color";
    const int top = mask_->max_code();
    for (int i = 0; i < mask_->width() * mask_->height(); ++i) {
      const bool is_on = random.one_in(12) != inverts_;
      const int code = is_on != (channel_ == "inverse-alpha") ? top / 2 + 1 : top / 2;
      marks_.push_back(is_on);
      mask_->set_pixel(
          i % mask_->width(), i / mask_->width(),
          channel_ == "color" ? std::vector{code, code, code, top} : std::vector{9, 9, 9, code});
    }
  }

  Share share_of_mask(int x, int y) const {
    const int columns = mask_->width();
    const int rows = mask_->height();
    bool any = false;
    bool all = true;
    for (int j = y * rows / seen_height(); j * seen_height() < (y + 1) * rows; ++j) {
      for (int i = x * columns / seen_width(); i * seen_width() < (x + 1) * columns; ++i) {
        any = any || marks_[j * columns + i];
        all = all && marks_[j * columns + i];
      }
    }
    return static_cast<Share>((any ? 1 : 0) + (all ? 1 : 0));
  }

  Picture main_;
  std::string style_;
  int colour_ = 0;
  int block_size_;
  bool inverts_;
  std::string tag_ = "rotate-0";
  Where where_ = Where::kSystem;
  bool writable_ = true;
  std::vector<std::vector<double>> regions_;  ///< In the pixels that a viewer sees.
  Detections detections_;
  std::optional<Picture> mask_;
  std::string channel_;
  std::vector<bool> marks_;
};

Redaction random_redaction(Random& random, int seed) {
  const std::string& format = all_formats()[seed % all_formats().size()];
  const int width = random_width(random);
  return {random, format, width, random.between(1, random.one_in(6) ? 280 : 50)};
}

TEST(hidden_samples_are_the_references_and_the_others_keep_their_bytes) {
  for (int seed = 0; seed < rounds(400); ++seed) check_redaction(seed);
}

TEST(large_frames_are_the_same_on_any_number_of_threads) {
  for (int seed = 0; seed < rounds(6); ++seed) {
    Random random(1000 + seed);
    const Redaction redaction(random, std::array{"NV12", "RGB", "P010_10LE"}[seed % 3], 1101, 403);
    const Note note(redaction.account());
    const Picture result = redaction.run(redaction.main(), " n-threads=3");
    if (seed < 3) redaction.check(result);
    EXPECT(redaction.run(redaction.main(), " backend=cpu n-threads=1").bytes() == result.bytes());
  }
}

// On a GPU, up to 384 go with a kernel's arguments, and more are read from device memory.
TEST(each_box_of_a_long_list_counts) {
  Random random(3000);
  for (const int boxes : {384, 385, 1500}) {
    for (const char* style : {"fill", "pixelate", "blur"}) {
      for (const bool inverts : {false, true}) {
        const Redaction redaction(random, style, inverts, boxes);
        const Note note(redaction.account());
        redaction.check(redaction.run(redaction.main()));
      }
    }
  }
}

TEST(no_output_byte_depends_on_what_is_hidden_beyond_its_blocks_means) {
  int changed = 0;
  for (int seed = 0; seed < rounds(300); ++seed) {
    Random random(2000 + seed);
    const Redaction redaction = random_redaction(random, seed);
    const Note note(redaction.account());
    Picture other = redaction.main();
    std::map<std::array<int, 3>, reference::HiddenSample> partners;
    for (const auto& [address, sample] : redaction.hidden()) {
      const auto [c, x, y] = sample;
      if (redaction.fills()) {
        for (int i = 0; i < other.sample_bytes(); ++i)
          other.bytes()[address + i] = random.between(0, 255);
        continue;
      }
      // What one sample gains, another of its block loses.
      const auto [entry, is_first] =
          partners.insert({{c, x / redaction.block(), y / redaction.block()}, sample});
      if (is_first) continue;
      const auto [unused, partner_x, partner_y] = std::exchange(entry->second, sample);
      const int sum = other.code(c, x, y) + other.code(c, partner_x, partner_y);
      const int code =
          random.between(std::max(sum - other.max_code(), 0), std::min(sum, other.max_code()));
      other.set_code(c, x, y, code);
      other.set_code(c, partner_x, partner_y, sum - code);
    }
    changed += other.bytes() != redaction.main().bytes() ? 1 : 0;
    const auto visible = [&](const Picture& input) {
      return to_picture(to_buffer(redaction.run(input)).get(), redaction.main()).bytes();
    };
    EXPECT(visible(other) == visible(redaction.main()));
  }
  EXPECT(changed > rounds(300) / 2, changed);
}

TEST(the_padding_byte_of_a_hidden_pixel_is_hidden_too) {
  Picture main("BGRx", 1, 1);
  main.bytes() = {1, 2, 3, 4};
  EXPECT_EQ(Rig("cudaredact regions=<<0,0,1,1>> color=0x102030").run(main).bytes(),
            {0x30, 0x20, 0x10, 255});
}

TEST(white_is_as_bright_as_graphics_on_hdr_video) {
  for (const auto& [signal, code] : {std::pair{"pq", 573}, {"hlg", 721}}) {
    const Picture main("P010_10LE", 2, 2, text("colorimetry=bt2100-", signal));
    EXPECT_EQ(Rig("cudaredact regions=<<0,0,1,1>> color=0xFFFFFF").run(main).pixel(1, 1),
              {code, 512, 512});
  }
}

TEST(the_largest_block_of_the_largest_codes_does_not_overflow) {
  const Picture main = Picture("GRAY16_LE", 2000, 700).fill({65535});
  for (const char* style : {"pixelate", "blur"}) {
    for (const int block : {180, 16384}) {
      Rig rig(text("cudaredact regions=<> invert=true style=", style, " block-size=", block));
      EXPECT(rig.run(main).bytes() == main.bytes(), style, block);
    }
  }
}

}  // namespace

void check_redaction(int seed) {
  Random random(seed);
  const Redaction redaction = random_redaction(random, seed);
  const Note note(redaction.account());
  std::optional<Picture> checked;
  on_each_target([&] {
    const Picture result = redaction.run(redaction.main());
    if (!checked || checked->bytes() != result.bytes()) redaction.check(result);
    checked = result;
  });
  if (on_cuda())
    EXPECT(redaction.run(redaction.main(), " backend=cpu").bytes() == checked->bytes());
}

}  // namespace test
