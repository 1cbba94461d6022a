// What a mask's shape is taken from, and the errors for masks that probably hide the wrong thing.
#include "elements/grey_frames.h"

namespace test {
namespace {

/// White, with its top row erased.
Picture half_erased() {
  return Picture("RGBA", 2, 2)
      .fill({255, 255, 255, 255})
      .set_pixel(0, 0, {255, 255, 255, 0})
      .set_pixel(1, 0, {255, 255, 255, 0});
}

/// Clear, with its top row black.
Picture black_box() {
  return Picture("RGBA", 2, 2).set_pixel(0, 0, {0, 0, 0, 255}).set_pixel(1, 0, {0, 0, 0, 255});
}

Values top_and_bottom(Rig& rig) {
  const Picture result = rig.run(grey(200));
  return {result.code(0, 0, 0), result.code(0, 0, 1)};
}

TEST(a_shape_in_the_transparency_needs_its_channel) {
  for (const auto& [mask, channel, by_colour] :
       {std::tuple{half_erased(), "alpha", 200}, {black_box(), "inverse-alpha", 0}}) {
    const Where where = fits_cuda_memory(mask) ? Where::kCuda : Where::kSystem;
    Rig told("cudamulscale");
    told.still("mask", mask, text("channel=", channel), where);
    EXPECT_EQ(top_and_bottom(told), {0, 200});
    EXPECT_EQ(told.messages().warnings, {});

    told.set_pad("mask", "channel=color");
    EXPECT_EQ(top_and_bottom(told), {by_colour, by_colour});

    for (const char* element : {"cudamulscale", "cudaredact"}) {
      Rig untold(element);
      untold.still("mask", mask, "", where);
      untold.expect_refusal(untold.push(grey(200), 0, kFrame), "mask::channel=alpha");
    }
  }
}

TEST(alpha_that_is_opaque_or_used_needs_no_channel) {
  Rig opaque("cudamulscale");
  opaque.still("mask", Picture("A444_10LE", 3, 3).fill({100, 512, 512, 1023}));
  opaque.run(grey(9));
  EXPECT_EQ(opaque.messages().warnings, {});
  Rig used("cudamulscale multiply-alpha=true");
  used.still("mask", half_erased());
  used.run(Picture("RGBA", 2, 2));
  EXPECT_EQ(used.messages().warnings, {});
}

TEST(asking_for_alpha_that_a_mask_lacks_is_an_error) {
  for (const char* element : {"cudamulscale", "cudaredact"}) {
    for (const char* channel : {"alpha", "inverse-alpha"}) {
      Rig rig(element);
      rig.still("mask", grey(7), text("channel=", channel));
      rig.expect_refusal(rig.push(grey(200), 0, kFrame), "GRAY8, lacks");
    }
  }
}

TEST(a_mask_lies_upright_on_turned_video_unless_its_shape_says_otherwise) {
  for (const char* element : {"cudamulscale", "cudaredact"}) {
    const int hiding = element == std::string("cudaredact") ? 255 : 0;
    const auto hidden_corner = [&](int width, int height, const char* properties) {
      Rig rig(element);
      rig.still("mask", grey(255 - hiding, width, height).set_pixel(0, 0, {hiding}), properties);
      rig.set_orientation(caps_of(grey(200, 4, 2)), "rotate-90");
      if (rig.push(grey(200, 4, 2), 0, kFrame) != GST_FLOW_OK) return rig.messages().errors.at(0);
      const Picture result = to_picture(rig.pull().get(), grey(0, 4, 2));
      return text(result.code(0, 0, 0) == 0 ? "top" : "",
                  result.code(0, 0, 1) == 0 ? "bottom" : "");
    };
    EXPECT_EQ(hidden_corner(2, 4, ""), "bottom");
    EXPECT_EQ(hidden_corner(4, 2, "upright=false"), "top");
    EXPECT(hidden_corner(4, 2, "").find("mask::upright") != std::string::npos);
  }
}

TEST(a_frame_of_a_clip_lasts_to_its_end_and_a_still_for_ever) {
  for (const char* element : {"cudamulscale", "cudaredact"}) {
    for (const int frames : {1, 2}) {
      Rig rig(element);
      for (int n = 0; n < frames; ++n) rig.push(grey(128), n * kFrame, kFrame, "mask");
      rig.end("mask");
      EXPECT_EQ(std::ranges::count(show(rig, 0, 2), kDropped), 0);
      if (frames == 1) EXPECT(show(rig, 900) != kDropped);
      if (frames == 2) rig.expect_refusal(rig.push(grey(200), 2 * kFrame, kFrame), "has ended");
    }
  }
}

TEST(a_mask_pad_that_is_released_is_missed_even_if_no_frame_has_seen_it) {
  for (const char* element : {"cudamulscale", "cudaredact regions=<>"}) {
    for (const int frames : {0, 1}) {
      Rig rig(element);
      rig.pad();
      rig.still("mask", grey(128));
      show(rig, 0, frames);
      rig.release("mask");
      rig.expect_refusal(rig.push(grey(200), kFrame, kFrame), "has been released");
    }
    Rig rig(element);
    rig.still("mask", grey(128), "required=false");
    show(rig, 0);
    rig.release("mask");
    EXPECT_EQ(show(rig, 1), 200);
  }
}

TEST(a_lossy_mask_neither_brightens_nor_lets_the_picture_through_below_black) {
  const Picture main = Picture("I420", 2, 2).fill({200, 128, 128}).set_pixel(1, 0, {60, 128, 128});
  for (const auto& [luma, wanted] : {std::pair{255, Values{200, 60}}, {4, {16, 16}}}) {
    for (const int size : {2, 6}) {
      Rig rig("cudamulscale");
      rig.still("mask", Picture("I420", size, size).fill({luma, 128, 128}));
      const Picture result = rig.run(main);
      EXPECT_EQ((Values{result.code(0, 0, 0), result.code(0, 1, 0)}), wanted);
    }
  }
}

}  // namespace
}  // namespace test
