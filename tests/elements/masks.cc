// What a mask's shape is taken from, and the warnings for masks that probably hide the wrong thing.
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

TEST(a_shape_in_the_transparency_needs_its_channel_or_gets_one_warning) {
  for (const auto& [mask, channel, by_colour] :
       {std::tuple{half_erased(), "alpha", 200}, {black_box(), "inverse-alpha", 0}}) {
    const Where where = fits_cuda_memory(mask) ? Where::kCuda : Where::kSystem;
    Rig told("cudamulscale");
    told.still("mask", mask, text("channel=", channel), where);
    EXPECT_EQ(top_and_bottom(told), {0, 200});
    EXPECT_EQ(told.messages().warnings, {});

    Rig untold("cudamulscale");
    untold.still("mask", mask, "", where);
    for (int i = 0; i < 2; ++i) EXPECT_EQ(top_and_bottom(untold), {by_colour, by_colour});
    untold.messages().expect_warning("mask::channel=alpha");
    untold.set_pad("mask", text("channel=", channel));
    EXPECT_EQ(top_and_bottom(untold), {0, 200});
  }
}

TEST(alpha_that_is_opaque_or_used_gets_no_warning) {
  Rig opaque("cudamulscale");
  opaque.still("mask", Picture("A444_10LE", 3, 3).fill({100, 512, 512, 1023}));
  opaque.run(grey(9));
  EXPECT_EQ(opaque.messages().warnings, {});
  Rig used("cudamulscale multiply-alpha=true");
  used.still("mask", half_erased());
  used.run(Picture("RGBA", 2, 2));
  EXPECT_EQ(used.messages().warnings, {});
}

TEST(asking_for_alpha_that_a_mask_lacks_gets_one_warning) {
  for (const auto& [channel, value, effect] :
       {std::tuple{"alpha", 200, "hides nothing"}, {"inverse-alpha", 0, "hides everything"}}) {
    Rig rig("cudamulscale");
    rig.still("mask", grey(7), text("channel=", channel));
    for (int i = 0; i < 2; ++i) EXPECT_EQ(top_and_bottom(rig), {value, value});
    rig.messages().expect_warning(effect);
  }
}

TEST(a_mask_on_video_that_is_turned_by_its_tag_gets_one_warning) {
  for (const auto& [tag, cure, warns] : {std::tuple{"rotate-90", "identity", true},
                                         {"flip-rotate-0", "identity", true},
                                         {"rotate-0", "identity", false},
                                         {"rotate-90", "videoflip video-direction=auto", false}}) {
    Pipeline pipeline(
        text("videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=128,height=64 ! taginject "
             "tags=image-orientation=",
             tag, " ! ", cure, " ! cudamulscale name=m ! fakesink countersrc frames=1 ! m.mask"));
    const Messages& messages = pipeline.play().wait_for();
    EXPECT(messages.ended);
    if (warns) messages.expect_warning("videoflip video-direction=auto");
    EXPECT_EQ(messages.warnings.size(), warns ? 1 : 0);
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
