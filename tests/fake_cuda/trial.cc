#include "fake_cuda/trial.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <set>
#include <span>

#include "elements/detections.h"
#include "elements/overlay_metas.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

std::vector<Scene> scenes() {
  std::vector<std::string> many_layers(12);
  for (std::size_t i = 0; i < many_layers.size(); ++i) many_layers[i] = text("layer_", i);
  std::vector<Scene> all{
      {"cudamulscale", Input::kSystem, {"mask"}},
      {"cudamulscale gain=2", Input::kSystem, {}, 260},
      {"cudamulscale", Input::kCuda, {"mask"}},
      {"cudamulscale cuda-device-id=0", Input::kOtherDevice, {"mask"}},
      {"cudaalphacomp", Input::kOtherDevice, {"layer_0"}},
      {"cudaalphacomp", Input::kSystem, many_layers},
      {"cudaalphacomp",
       Input::kCuda,
       {"layer_0"},
       16,
       "anchor=center width=9 crop-top=1 alpha-mode=chroma-key loop=true",
       1},
      {"cudaalphacomp", Input::kCuda, {}, 16, "", 9},
      {"cudamulscale", Input::kCuda, {"mask"}, 16, "upright=true"},
      {"cudaredact regions=<<0,0,1,0,0,1>>", Input::kSystem},
      {"cudaredact style=blur regions=<<0,0,0.5,0.5>>",
       Input::kCuda,
       {"mask"},
       16,
       "channel=alpha"},
      {"cudaresize video-direction=180 crop-left=4", Input::kCuda},
      {.element = "cudaresize video-direction=horiz",
       .input = Input::kSystem,
       .deinterlaces = true},
      {"cudastats", Input::kSystem},
      {"cudastats domain=linear bins=4", Input::kCuda},
      {"cudatonemap exposure=1", Input::kSystem},
      {"cudatonemap exposure=1", Input::kOtherDevice},
      // For RGB, each start would build a long table, and for SDR fit hundreds of curves.
      {.element = "cudatonemap auto-exposure=true",
       .input = Input::kCuda,
       .format = "NV12",
       .colorimetry = "colorimetry=bt2100-pq"},
      {"cudasumln domain=linear", Input::kSystem},
      {"cudazerocrossing zone-rows=2", Input::kCuda},
      {"cudazerocrossing", Input::kAudio}};
  if (const ObjectRef<GstElementFactory> built{gst_element_factory_find("cudaannotate")})
    all.push_back({"cudaannotate draw-labels=false", Input::kCuda});
  return all;
}

/// Whether the driver is being called from within GStreamer's CUDA library, which keeps the name
/// and result of a call to itself, and goes on after some that fail.
bool called_by_gstreamer() {
  std::array<void*, 32> frames{};
  for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
    Dl_info place{};
    if (dladdr(frame, &place) == 0) continue;
    const std::string_view file = place.dli_fname;
    if (file.ends_with("libgstcudaops.so")) return false;
    const bool is_wrapper = place.dli_sname != nullptr && g_str_has_prefix(place.dli_sname, "Cu");
    if (file.find("libgstcuda-") != std::string_view::npos && !is_wrapper) return true;
  }
  return true;
}

/// Thousands of trials share a few.
const Picture& main_picture(const Scene& scene, int side, int frame) {
  static std::map<std::tuple<std::string, int, int>, Picture> made;
  const auto [entry, is_new] = made.try_emplace({scene.format + scene.colorimetry, side, frame},
                                                scene.format, side, side, scene.colorimetry);
  return is_new ? entry->second.fill({frame, 2, 3, 4}) : entry->second;
}

}  // namespace

Trial::Trial(const Scene& scene) : scene_(scene), rig_(scene.element) {
  if (scene.input == Input::kCuda) application_.emplace(0).give_context_to(rig_.element());
  if (scene.input == Input::kOtherDevice) application_.emplace(1);
}

std::vector<Output> Trial::play(const Policy& fails) {
  const auto exposed = [&](const auto& step, bool stopping = false) {
    fake_cuda::set_hook([&](const std::string& call) {
      if (!fails(call)) return CUDA_SUCCESS;
      if (!failure_) failure_ = {call, called_by_gstreamer(), stopping};
      return CUDA_ERROR_LAUNCH_FAILED;
    });
    step();
    fake_cuda::set_hook(nullptr);
  };
  std::vector<Output> outputs;
  GstStateChangeReturn started{};
  exposed([&] { started = gst_element_set_state(rig_.element(), GST_STATE_PAUSED); });
  if (started == GST_STATE_CHANGE_SUCCESS) {
    if (!scene_.colorimetry.empty()) {
      const std::string kept =
          text("video/x-raw(ANY),format=", scene_.format, ",", scene_.colorimetry);
      gst_harness_set_sink_caps_str(rig_.pad(), kept.c_str());
    }
    GstFlowReturn flow = GST_FLOW_OK;
    for (int i = 0; i < kFrames && flow == GST_FLOW_OK; ++i) {
      // The caps change for the last frame, and every other frame is shared.
      const Picture& main = main_picture(scene_, scene_.side + i / (kFrames - 1), i);
      send_side_frames(i);
      BufferRef input = timed(make(main), i, 1);
      attach_overlays(input.get(), i);
      const BufferRef kept = i % 2 != 0 ? cudaops::share(input.get()) : nullptr;
      const int launches = fake_cuda::counts().launches;
      exposed([&] {
        rig_.set_orientation(caps(main), scene_.pad_properties.empty() ? "rotate-0" : "rotate-90");
        flow = rig_.push(std::move(input));
        if (scene_.deinterlaces) gst_harness_push_event(rig_.pad(), gst_event_new_gap(i, 1));
      });
      const BufferRef output = rig_.pull();
      EXPECT((output != nullptr) == (flow == GST_FLOW_OK) ||
             (scene_.deinterlaces && !errors().empty()));
      if (!output) break;
      const GstVideoMeta* meta = gst_buffer_get_video_meta(output.get());
      const Picture shape(scene_.format, static_cast<int>(meta->width),
                          static_cast<int>(meta->height));
      outputs.push_back(
          {fake_cuda::counts().launches - launches, to_picture(output.get(), shape).bytes()});
    }
    exposed([&] { rig_.end(); });
  }
  exposed([&] { rig_.stop(); }, true);
  for (const std::string& kind : fake_cuda::alive()) EXPECT_EQ(kind, "context");
  EXPECT_EQ(fake_cuda::pushed_contexts(), 0);
  return outputs;
}

BufferRef Trial::make(const Picture& picture) {
  return application_ ? application_->upload(picture) : to_buffer(picture);
}

std::string Trial::caps(const Picture& picture) const {
  if (scene_.input == Input::kAudio) {
    return text("audio/x-raw,format=S16LE,layout=interleaved,channels=2,rate=", picture.width());
  }
  return caps_of(picture, application_ ? Where::kCuda : Where::kSystem) +
         (scene_.deinterlaces ? ",interlace-mode=interleaved" : "");
}

void Trial::attach_overlays(GstBuffer* frame, int i) const {
  if (scene_.element.starts_with("cudaannotate"))
    attach(frame, {{i, 1, 9, 9}, {3, i, 9, 9, "car"}});
  if (scene_.overlays == 0) return;
  std::vector rectangles(scene_.overlays, reference::Layer{Picture("BGRA", 2, 2)});
  rectangles[0].picture.fill({i, 0, 0, 9});
  attaching(composition_of(rectangles))(frame);
}

void Trial::send_side_frames(int i) {
  // No kernel runs here, so a mask with alpha could not be found to be opaque.
  const Picture picture(
      std::string_view(scene_.element).starts_with("cudamulscale") ? "NV12" : "RGBA", 4, 4);
  for (const std::string& pad : scene_.side_pads) {
    rig_.set_pad(pad, scene_.pad_properties);
    rig_.set_caps(caps(picture), pad);
    // The first pad moves, and the others hold their frame.
    if (pad == scene_.side_pads[0]) {
      rig_.push(timed(make(picture), i, 1), pad);
    } else if (i == 0) {
      rig_.push(make(picture), pad);
    }
  }
}

void fail_each_call(bool for_good, const Verdict& check) {
  int failed = 0;
  int reported = 0;
  std::set<std::string> names;
  for (const Scene& scene : scenes()) {
    const std::vector<Output> right = Trial(scene).play();
    EXPECT_EQ(right.size(), Trial::kFrames);
    for (int victim = 0;; ++victim) {
      const Tidy tidy;
      Trial trial(scene);
      const Note place(
          text(scene.element, ", input ", static_cast<int>(scene.input), ", call ", victim));
      int index = 0;
      const std::vector<Output> outputs = trial.play(
          [&](const std::string&) { return for_good ? index++ >= victim : index++ == victim; });
      if (!trial.failure()) break;
      const Failure failure = *trial.failure();
      const Note note(failure.call);
      EXPECT(std::equal(outputs.begin(), outputs.end(), right.begin()), "a wrong frame left");
      const std::vector<std::string> errors = trial.errors();
      check(failure, errors, outputs == right);
      // What has to be freed is freed even if its context cannot be entered.
      if (for_good || failure.call == "cuCtxPushCurrent") fake_cuda::take_misuses();

      EXPECT(trial.play() == right, "it does not work again after NULL: ", trial.errors());
      EXPECT_EQ(trial.errors(), errors);
      ++failed;
      reported += static_cast<int>(errors.size());
      names.insert(failure.call);
    }
  }
  g_print("Failed %d calls of %zu functions in turn; %d ended in an error.\n", failed, names.size(),
          reported);
  for (const char* name : {"cuCtxCreate", "cuMemAllocPitch", "cuMemcpy2DAsync", "cuMemFree"}) {
    EXPECT(names.contains(name), name);
  }
}

}  // namespace test
