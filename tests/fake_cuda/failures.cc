// Each driver call that a stream causes is made to fail in turn.
#include <dlfcn.h>
#include <execinfo.h>

#include <optional>
#include <set>
#include <span>

#include "elements/cuda_buffers.h"
#include "elements/overlay_metas.h"
#include "elements/rig.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

enum class Input { kSystem, kCuda, kOtherDevice, kAudio };

struct Scene {
  std::string element;
  Input input;
  std::vector<std::string> side_pads = {};
  int side = 16;  ///< Of the main frame.
  std::string pad_properties;
  int overlays = 0;  ///< Rectangles, of which the first changes on each frame.
};

std::vector<Scene> scenes() {
  std::vector<std::string> many_layers(12);
  for (std::size_t i = 0; i < many_layers.size(); ++i) many_layers[i] = text("layer_", i);
  return {{"cudamulscale", Input::kSystem, {"mask"}},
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
          {"cudastats", Input::kSystem},
          {"cudastats domain=linear bins=4", Input::kCuda},
          {"cudatonemap exposure=1", Input::kSystem},
          {"cudatonemap exposure=1", Input::kOtherDevice},
          {"cudatonemap auto-exposure=true", Input::kCuda},
          {"cudasumln domain=linear", Input::kSystem},
          {"cudazerocrossing zone-rows=2", Input::kCuda},
          {"cudazerocrossing", Input::kAudio}};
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

struct Failure {
  std::string call;
  bool by_gstreamer = false;
  bool while_stopping = false;
};

/// What left the element for one frame.
struct Output {
  int launches;
  std::vector<std::uint8_t> bytes;

  bool operator==(const Output&) const = default;
};

/// Says whether to fail a call.
using Policy = std::function<bool(const std::string& call)>;

class Trial {
 public:
  explicit Trial(const Scene& scene) : scene_(scene), rig_(scene.element) {
    if (scene.input == Input::kCuda) application_.emplace(0).give_context_to(rig_.element());
    if (scene.input == Input::kOtherDevice) application_.emplace(1);
  }

  /// Starts the element, sends frames until one is refused, ends the stream and goes to NULL.
  std::vector<Output> play(const Policy& fails = [](const std::string&) { return false; }) {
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
      GstFlowReturn flow = GST_FLOW_OK;
      for (int i = 0; i < kFrames && flow == GST_FLOW_OK; ++i) {
        // The caps change for the last frame, and every other frame is shared.
        const int side = scene_.side + i / (kFrames - 1);
        const Picture main = Picture("RGBA", side, side).fill({i, 2, 3, 4});
        send_side_frames(i);
        BufferRef input = timed(make(main), i, 1);
        attach_overlays(input.get(), i);
        const BufferRef kept = i % 2 != 0 ? cudaops::share(input.get()) : nullptr;
        const int launches = fake_cuda::counts().launches;
        exposed([&] {
          rig_.set_orientation(caps(main),
                               scene_.pad_properties.empty() ? "rotate-0" : "rotate-90");
          flow = rig_.push(std::move(input));
        });
        const BufferRef output = rig_.pull();
        EXPECT_EQ(output != nullptr, flow == GST_FLOW_OK);
        if (!output) break;
        outputs.push_back(
            {fake_cuda::counts().launches - launches, to_picture(output.get(), main).bytes()});
      }
      exposed([&] { rig_.end(); });
    }
    exposed([&] { rig_.stop(); }, true);
    for (const std::string& kind : fake_cuda::alive()) EXPECT_EQ(kind, "context");
    EXPECT_EQ(fake_cuda::pushed_contexts(), 0);
    return outputs;
  }

  const std::optional<Failure>& failure() const { return failure_; }
  const std::vector<std::string>& errors() { return rig_.messages().errors; }

  static constexpr int kFrames = 4;

 private:
  BufferRef make(const Picture& picture) {
    return application_ ? application_->upload(picture) : to_buffer(picture);
  }

  std::string caps(const Picture& picture) const {
    if (scene_.input == Input::kAudio) {
      return text("audio/x-raw,format=S16LE,layout=interleaved,channels=2,rate=", picture.width());
    }
    return caps_of(picture, application_ ? Where::kCuda : Where::kSystem);
  }

  void attach_overlays(GstBuffer* frame, int i) const {
    if (scene_.overlays == 0) return;
    std::vector rectangles(scene_.overlays, reference::Layer{Picture("BGRA", 2, 2)});
    rectangles[0].picture.fill({i, 0, 0, 9});
    attaching(composition_of(rectangles))(frame);
  }

  void send_side_frames(int i) {
    const Picture picture("RGBA", 4, 4);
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

  Scene scene_;
  std::optional<CudaBuffers> application_;
  Rig rig_;
  std::optional<Failure> failure_;
};

bool mentions(const std::string& words, const std::string& part) {
  return words.find(part) != std::string::npos;
}

void expect_reported(const Failure& failure, const std::vector<std::string>& errors, bool whole) {
  const std::string& call = failure.call;
  EXPECT(errors.size() <= 1, errors);
  if (errors.empty()) {
    EXPECT(whole, "frames were lost without an error");
    // Nothing more can be done for what cannot be released.
    const bool dispensable =
        mentions(call, "Free") || mentions(call, "Destroy") || call == "cuCtxPushCurrent";
    EXPECT(dispensable || failure.by_gstreamer || failure.while_stopping, "it was ignored");
  } else if (!failure.by_gstreamer) {
    EXPECT(mentions(errors[0], call) && mentions(errors[0], "CUDA_ERROR_LAUNCH_FAILED"), errors);
  } else if (mentions(call, "cuMemAlloc") || mentions(call, "cuMemcpy") ||
             mentions(call, "Create")) {
    EXPECT(mentions(errors[0], call.substr(0, call.find("Async"))), errors);
  }
}

/// With `for_good`, all later calls fail too, as they do when a GPU is lost.
void fail_each_call(bool for_good) {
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
      if (for_good) {
        EXPECT(errors.size() == 1 || (errors.empty() && outputs == right), errors);
      } else {
        expect_reported(failure, errors, outputs == right);
      }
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

TEST(a_call_that_fails_once_is_named_and_leaks_nothing) { fail_each_call(false); }

TEST(a_gpu_that_is_lost_gives_one_error_and_leaks_nothing) { fail_each_call(true); }

// Some calls are made once in a process. The tests above are past those before they begin.
TEST(a_failure_to_start_the_driver_or_load_code_is_not_remembered) {
  const Tidy tidy;
  const Scene scene{"cudamulscale", Input::kSystem, {"mask"}};
  for (const std::string victim : {"cuInit", "cuLibraryLoadData", "cuLibraryGetKernel"}) {
    const Note note(victim);
    Trial trial(scene);
    const std::vector<Output> outputs =
        trial.play([&](const std::string& call) { return call == victim; });
    EXPECT(trial.failure().has_value());
    expect_reported(*trial.failure(), trial.errors(), outputs.size() == Trial::kFrames);
  }
  EXPECT_EQ(Trial(scene).play().size(), Trial::kFrames);
}

}  // namespace
}  // namespace test
