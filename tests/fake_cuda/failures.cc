// Each driver call that a stream causes is made to fail in turn.
#include "fake_cuda/tidy.h"
#include "fake_cuda/trial.h"

namespace test {
namespace {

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

TEST(a_call_that_fails_once_is_named_and_leaks_nothing) { fail_each_call(false, expect_reported); }

// Some calls are made once in a process. The test above is past those before it begins.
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
