// cudaresize's pixels, beside the reference.
#include "elements/resizer.h"
#include "reference/colour.h"
#include "reference/resizing.h"
#include "reference/views.h"
#include "support/noise.h"

namespace test {
namespace {

using reference::Resizing;

std::string resize_properties(const Picture& source, const Resizing& resizing) {
  const auto [left, top, width, height] = resizing.crop;
  return text("method=", resizing.method, " crop-left=", left, " crop-top=", top,
              " crop-right=", source.width() - left - width,
              " crop-bottom=", source.height() - top - height);
}

/// Fills in the place from the frame's meta, which other tests check.
Picture run_resize(const Picture& source, const Picture& shape, Resizing& resizing,
                   const std::string& properties, Where from = Where::kSystem,
                   Where to = Where::kSystem) {
  // Left open, it would be the source's.
  const char* site =
      shape.is_yuv() && shape.caps().find("site") == std::string::npos ? ",chroma-site=mpeg2" : "";
  Resizer resizer(resize_properties(source, resizing) + " " + properties,
                  caps_of(shape, to) + site);
  resizer.set_orientation(caps_of(source, from), resizing.orientation);
  const BufferRef frame = resizer.send(source, from);
  resizing.place = {0, 0, shape.width(), shape.height()};
  if (gst_buffer_get_custom_meta(frame.get(), "GstCudaOpsSourceMeta") != nullptr) {
    const Figures meta = source_meta_of(frame.get());
    const auto edge = [&](const char* name) { return static_cast<int>(std::lround(meta[name])); };
    resizing.place = {edge("left"), edge("top"), edge("right") - edge("left"),
                      edge("bottom") - edge("top")};
  }
  return to_picture(frame.get(), shape);
}

void check_resized(const Picture& source, const Picture& result, const Resizing& resizing) {
  const auto [left, top, width, height] = resizing.place;
  const double most = result.max_code();
  const reference::Colour border = encode(result, {0.2, 0.4, 1, 1});
  for (int i = 0; i < result.width() * result.height(); ++i) {
    const int x = i % result.width();
    const int y = i / result.width();
    const bool is_border = x < left || x >= left + width || y < top || y >= top + height;
    for (int c = 0; c < result.components(); ++c) {
      const auto [code, alpha] =
          is_border ? std::array{border[c], 1.0} : resized_code(source, result, resizing, c, x, y);
      if (std::isnan(code) || std::isnan(alpha)) continue;
      // The colour of a pixel counts for as much as it shows.
      const double share = result.has_alpha() && c < 3 ? std::clamp(alpha, 0.0, 1.0) : 1;
      EXPECT(share * std::abs(result.code(c, x, y) - std::clamp(code, 0.0, most)) <= most / 255,
             "component ", c, " of ", x, ",", y, " is ", result.code(c, x, y), ", not ", code,
             "; alpha ", alpha);
    }
  }
}

Picture picture_to_resize(Random& random, const std::string& format, int width, int height,
                          const std::string& more) {
  const Picture plain(format, 1, 1);
  // All have BT.709's primaries.
  const std::string colours =
      !plain.is_yuv()
          ? ""
          : text(
                ",colorimetry=", random.pick<std::string>({"bt709", "bt709", "2:4:5:1", "1:3:5:1"}),
                random.pick<std::string>(
                    {"", "", ",chroma-site=jpeg", ",chroma-site=mpeg2", ",chroma-site=cosited"}));
  Picture picture =
      noise_in(random, format, width, height, "pixel-aspect-ratio=1/1" + colours + more);
  return picture;
}

void check_random_resizing(int seed, bool interlaced) {
  Random random(seed);
  const auto length = [&](int most) { return random.between(1, random.one_in(3) ? 12 : most); };
  const auto rows = [&] { return interlaced ? 4 * random.between(2, 9) : length(40); };
  const std::string more = interlaced ? ",interlace-mode=interleaved" : "";
  const std::string format = random_format(random);
  const int width = length(random.one_in(6) ? 600 : 80);
  Picture source = picture_to_resize(random, format, width, rows(), more);
  const bool keeps_size = random.one_in(6);
  const std::string other = random.one_in(2) ? format : random_format(random);
  const int other_width = keeps_size ? width : length(random.one_in(6) ? 300 : 60);
  Picture shape =
      picture_to_resize(random, other, other_width, keeps_size ? source.height() : rows(), more);
  if (other == format && random.one_in(2)) {
    const std::string& own = source.caps();
    shape = Picture(other, shape.width(), shape.height(), own.substr(own.find("pixel-aspect")));
  }

  Resizing resizing{random.pick<std::string>({"nearest-neighbour", "bilinear", "bilinear2",
                                              "catrom", "catrom", "lanczos"}),
                    {0, 0, source.width(), source.height()}};
  for (int axis = 0; axis < (interlaced ? 1 : 2) && random.one_in(2); ++axis) {
    resizing.crop[axis] = random.between(0, resizing.crop[2 + axis] / 2);
    resizing.crop[2 + axis] = random.between(1, resizing.crop[2 + axis] - resizing.crop[axis]);
  }
  if (random.one_in(2))
    resizing.orientation =
        interlaced ? "flip-rotate-0" : random.pick(reference::orientation_tags());
  // The manual's exceptions.
  const bool repeats_chroma =
      format == "A420" || (format == "Y41B" && reference::swaps_sides(resizing.orientation)) ||
      (interlaced && source.info().finfo->h_sub[1] != 0 && resizing.orientation != "rotate-0");
  for (int i = 0; repeats_chroma && i < width * source.height(); ++i) {
    for (const int c : {1, 2}) source.set_code(c, i % width, i / width, source.code(c, 0, 0));
    if (source.has_alpha()) source.set_code(3, i % width, i / width, 255);
  }
  const std::string properties =
      text("border-color=0x3366FF sizing-policy=", random.one_in(3) ? "keep-aspect-ratio" : "none");
  const Note note(text(source.caps(), " to ", shape.caps(), " ", resizing.orientation, " ",
                       resize_properties(source, resizing), " ", properties));
  const auto where = [&](const Picture& picture) {
    return random.one_in(2) && fits_cuda_memory(picture) ? Where::kCuda : Where::kSystem;
  };
  const Where from = where(source);
  const Picture result = run_resize(source, shape, resizing, properties, from, where(shape));
  check_resized(source, result, resizing);
  if (on_cuda())
    EXPECT(run_resize(source, shape, resizing, properties + " backend=cpu").bytes() ==
           result.bytes());
}

TEST(any_format_size_crop_orientation_and_method_is_as_defined) {
  for (int seed = 0; seed < rounds(400); ++seed) check_random_resizing(seed, false);
}

TEST(fields_that_stay_are_scaled_apart) {
  for (int seed = 0; seed < rounds(80); ++seed) check_random_resizing(seed, true);
}

TEST(a_crop_and_a_turn_alone_keep_every_code) {
  Random random(0);
  for (const char* format : {"RGB", "Y444_10LE", "GRAY16_BE", "NV12", "P010_10LE"}) {
    for (const std::string& tag : reference::orientation_tags()) {
      const Note note(text(format, " ", tag));
      const char* caps = "chroma-site=jpeg";
      const Picture source = noise_in(random, format, 74, 44, caps);
      Resizing resizing{"lanczos", {2, 4, 70, 36}, tag};
      const bool swaps = reference::swaps_sides(tag);
      const Picture result =
          run_resize(source, Picture(format, swaps ? 36 : 70, swaps ? 70 : 36, caps), resizing, "");
      for (int i = 0; i < 70 * 36; ++i) {
        const auto [x, y] = reference::seen_place(tag, i % 70, i / 70, 70, 36);
        EXPECT_EQ(result.pixel(x, y), source.pixel(2 + i % 70, 4 + i / 70));
      }
    }
  }
}

TEST(tones_are_mapped_after_scaling) {
  Random random(0);
  for (const char* signal : {"colorimetry=bt2100-pq", "colorimetry=bt2100-hlg"}) {
    Picture source("P010_10LE", 66, 38, signal);
    for (int i = 0; i < 66 * 38; ++i)
      source.set_pixel(
          i % 66, i / 66,
          {random.between(300, 700), random.between(490, 530), random.between(490, 530)});
    for (const char* tag : {"rotate-0", "rotate-90"}) {
      Resizing resizing{"catrom", {0, 0, 66, 38}, tag};
      const Picture result = run_resize(source, Picture("RGB", 30, 22, "colorimetry=sRGB"),
                                        resizing, "sizing-policy=none");
      for (int i = 0; i < 30 * 22; ++i) {
        const reference::Colour wanted = encode(
            result, reference::convert(resized_colour(source, result, resizing, i % 30, i / 30),
                                       source, result, {}));
        for (int c = 0; c < 3; ++c) EXPECT_NEAR(result.code(c, i % 30, i / 30), wanted[c], 1);
      }
    }
  }
}

TEST(any_ratio_is_done_in_the_time_of_its_pixels) {
  Random random(0);
  for (const auto& [from, to] :
       std::vector<std::pair<std::array<int, 2>, std::array<int, 2>>>{{{16384, 2}, {1, 1}},
                                                                      {{2, 16384}, {1, 1}},
                                                                      {{1, 1}, {16384, 2}},
                                                                      {{1, 1}, {2, 16384}},
                                                                      {{16384, 1}, {1, 16384}},
                                                                      {{1, 16384}, {16384, 1}}}) {
    for (const auto& [format, other] :
         {std::pair{"NV12", "NV12"}, {"RGBA", "I420"}, {"P010_10LE", "RGB"}}) {
      // The reference would take the square of the time, so there the picture is flat.
      const bool is_flat = from[0] * from[1] > 1 && to[0] * to[1] > 1;
      Picture source = picture_to_resize(random, format, from[0], from[1], "");
      const Picture shape = picture_to_resize(random, other, to[0], to[1], "");
      if (is_flat) source.fill(source.pixel(0, 0));
      const Note note(source.caps() + " to " + shape.caps());
      Resizing resizing{"lanczos", {0, 0, from[0], from[1]}};
      const Picture result = run_resize(source, shape, resizing, "sizing-policy=none");
      if (is_flat) resizing.crop = {0, 0, 1, 1};
      check_resized(source, result, resizing);
    }
  }
}

}  // namespace
}  // namespace test
