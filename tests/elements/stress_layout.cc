#include "elements/stress_layout.h"

#include "elements/messages.h"

namespace test {
namespace {

/// What stands between a branch's source and its pad. `rest` gets the elements off that line.
std::string spell(Layout::Neighbour neighbour, const std::string& branch, int fps,
                  std::string& rest) {
  using enum Layout::Neighbour;
  switch (neighbour) {
    case kNone:
      return "";
    case kQueue:
      return " ! queue max-size-buffers=3";
    case kTee:
      // While this sink is paused, a query in its queue would stop the tee, whatever follows it.
      rest +=
          text(" ", branch, "_tee. ! identity drop-allocation=true ! queue ! fakesink async=false");
      return text(" ! tee name=", branch, "_tee");
    case kValve:
      return text(" ! valve drop-mode=transform-to-gap name=", branch, "_valve");
    case kVideorate:
      // A main frame then takes a duplicate.
      return text(" ! videorate ! video/x-raw(ANY),framerate=", 3 * fps, "/1");
    case kConcat:
      return text(" ! concat name=", branch, "_concat");
    case kSelector:
      return " ! input-selector";
  }
  return "";
}

}  // namespace

Layout Layout::draw(int seed) {
  Layout layout;
  layout.schedule = std::array{"", " layer_0::start-time=0", " layer_0::loop=true"}[seed % 3];
  if (seed % 4 == 0) return layout;
  Random random(seed);
  layout.live = random.one_in(4);
  layout.queues = !random.one_in(3);
  layout.black = random.one_in(2);
  layout.mask = static_cast<Mask>(random.between(0, 3));
  // Or no frame at all might come out.
  if (!layout.waits()) layout.black = true;
  for (Neighbour& neighbour : layout.neighbours)
    neighbour = static_cast<Neighbour>(random.between(0, 6));
  if (layout.neighbours[0] == Neighbour::kVideorate) layout.neighbours[0] = Neighbour::kNone;
  if (layout.mask == Mask::kSwapped) layout.neighbours[1] = Neighbour::kNone;
  // A schedule needs a source of its own, and all of its frames.
  if (layout.mask == Mask::kSharedWithLayer || layout.neighbours[2] == Neighbour::kTee ||
      layout.neighbours[2] == Neighbour::kValve)
    layout.schedule = "";
  return layout;
}

std::string Layout::description() const {
  const std::string source =
      text(" countersrc frames=", kFrames, " fps=", fps(), " live=", live, " name=");
  const std::string queue = queues ? " ! queue" : "";
  std::string rest;
  const auto before = [&](int pad, const char* branch) {
    return spell(neighbours[pad], branch, fps(), rest);
  };
  std::string main = source + "main key-interval=5";
  std::string masks = source + "mask";
  std::string layers = source + "layer";
  if (mask == Mask::kSharedWithMain) {
    main += " ! tee name=fork" + queue;
    masks = " fork." + queue;
  } else if (mask == Mask::kSharedWithLayer) {
    masks += " ! tee name=fork" + queue;
    layers = " fork." + queue;
  }
  main += before(0, "main");
  masks = mask == Mask::kSwapped ? "" : masks + before(1, "mask") + " ! multiplier.mask";
  layers += before(2, "layer");
  return text(main, " ! cudamulscale name=multiplier ! queue max-size-buffers=2",
              " ! cudaalphacomp name=compositor layer_0::width=1 layer_0::height=1", schedule,
              " ! cudasumln name=sums attach-meta=true ! cudazerocrossing name=crossings",
              " ! cudatonemap name=mapper ! cudaredact name=redactor regions=<<0,0,0.6,0,0,1>>",
              " ! cudastats name=stats ! cudaresize name=resizer ! fakesink name=out", masks,
              layers, " ! compositor.layer_0", rest);
}

bool Layout::is_plain() const {
  return !live && mask == Mask::kOwnSource &&
         std::ranges::all_of(neighbours, [](Neighbour one) { return one <= Neighbour::kQueue; });
}

bool Layout::waits() const { return !live && (queues || mask != Mask::kSharedWithMain); }

bool Layout::is_lossless() const {
  return waits() && mask != Mask::kSwapped && !has(Neighbour::kValve) &&
         !has(Neighbour::kVideorate);
}

void Layout::check_frame(GstBuffer* buffer, const GstCaps* caps, int n,
                         const MaskHistory<kFrames>& masks) const {
  GstVideoInfo info;
  EXPECT(gst_video_info_from_caps(&info, caps));
  const Picture frame =
      to_picture(buffer, Picture(GST_VIDEO_INFO_NAME(&info), info.width, info.height));
  const Note note(text("frame ", n, ", ", frame.caps()));
  const int first = frame.code(0, 0, 0);
  const int rest = frame.code(0, 1, 1);

  int least = n;
  int most = n;
  if (mask == Mask::kSwapped) {
    least = most = kSwappedMask;
  } else if (live && mask != Mask::kSharedWithMain) {
    // Live sources each start their clock where they happen to.
    least = 0;
    most = kFrames - 1;
  } else if (neighbours[1] == Neighbour::kVideorate) {
    --least;
    most = masks.latest_from_videorate_for(n);
  } else if (live) {
    least = masks.earliest_for(n);
  }
  const auto product = [&](int value, int gain) {
    return std::min(255, (2 * gain * n * value + 255) / 510);
  };
  EXPECT((rest >= product(least, 1) && rest <= product(most, 1)) ||
             (is_plain() && rest == product(n, 2)) || (black && !is_lossless() && rest == 0),
         "it is ", rest, ", so it has not had its mask");
  EXPECT(!is_lossless() || first == n, "its layer is ", first);
  for (int i = 0; i < info.width * info.height; ++i) {
    EXPECT_EQ(frame.pixel(i % info.width, i / info.width),
              std::vector(frame.components(), i == 0 ? first : rest));
  }

  const Figures figures(
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(buffer, "GstCudaOpsSumLnMeta")));
  const int pixels = info.width * info.height;
  EXPECT_NEAR(figures["sum-ln"],
              std::log(std::max(first, 1)) + (pixels - 1) * std::log(std::max(rest, 1)),
              1e-4 * pixels);
}

}  // namespace test
