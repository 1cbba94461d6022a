// Every kernel of the build is reached by name, with arguments of its own size.
#include "elements/overlay_metas.h"
#include "elements/tone_mapper.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

void try_video_filters(const Picture& main, const char* format) {
  for (const auto& [width, height] : {std::pair(32, 8), {16, 4}, {48, 8}, {640, 8}}) {
    const Picture side(format, width, height);
    Rig masked("cudamulscale");
    masked.still("mask", side, "channel=color");
    masked.run(main);
    Rig faded("cudaalphacomp");
    faded.still("layer_0", side, "alpha=0.5");
    faded.run(main);
    Rig keyed("cudaalphacomp");
    keyed.still("layer_0", side, text("alpha-mode=chroma-key width=", main.width()));
    keyed.run(main);
    for (const char* op : {"over", "xor", "screen"}) {
      Rig rig(text("cudaalphacomp operator=", op));
      for (int i = 0; i < 9; ++i) {
        rig.still(text("layer_", i), side,
                  text("alpha=", i == 0 ? 1 : 0.5, " width=", main.width()));
        if (i < 2 || i == 8) rig.run(main);
      }
    }
  }
}

TEST(each_kernel_is_launched_as_the_fatbin_declares_it) {
  const Tidy tidy;
  for (const char* format : {"RGBA", "RGBA64_LE", "NV12", "I420", "P010_10LE", "Y41B", "YUY2"}) {
    const Picture main(format, 32, 8);
    for (const char* side : {format, "RGBA", "RGB", "GRAY8", "AYUV", "NV21"})
      try_video_filters(main, side);
    const Composition labels =
        composition_of(std::vector(9, reference::Layer{Picture("BGRA", 2, 2)}));
    Rig labelled("cudaalphacomp draw-overlays=always");
    labelled.set_dresser(attaching(labels));
    labelled.set_orientation(caps_of(main), "rotate-90");
    labelled.still("layer_0", Picture("RGBA", 1, 1), "anchor=top-left ypos=20");
    labelled.run(main);
    for (const char* meter :
         {"cudasumln", "cudasumln domain=linear", "cudazerocrossing", "cudastats"})
      Rig(meter).run(main);
    for (const char* style : {"fill", "pixelate block-size=4", "blur block-size=256"}) {
      Rig rig(text("cudaredact style=", style));
      rig.still("mask", main, "channel=color");
      rig.run(Picture(format, 200, 200));
    }
  }
  for (const char* from : {"NV12", "P010_10LE", "RGBA"}) {
    const Picture source(from, 32, 8);
    for (const char* to : {"NV12", "P010_10LE", "Y41B", "RGBA64_LE"})
      ToneMapper("auto-exposure=true", Picture(to, 32, 8)).map(source);
    for (const char* size : {"width=0", "width=20", "width=40"}) {
      Rig rig("cudaalphacomp");
      rig.still("layer_0", source, size);
      for (int frame = 0; frame < 2; ++frame) rig.run(Picture("P010_10LE", 32, 8, kPq));
    }
  }
  Rig fields("cudaresize");
  fields.push(Picture("NV12", 32, 8, "interlace-mode=interleaved"), 0, 1);
  fields.end();
  for (const char* format : {"S16LE", "F32LE", "F64LE"}) {
    for (const char* meter : {"cudasumln", "cudazerocrossing"}) {
      Rig rig(meter);
      rig.set_caps(text("audio/x-raw,rate=8000,channels=1,layout=interleaved,format=", format));
      EXPECT_EQ(rig.push(BufferRef(gst_buffer_new_memdup("12345678", 8))), GST_FLOW_OK);
    }
  }
  EXPECT_EQ(fake_cuda::unlaunched(), {});
}

}  // namespace
}  // namespace test
