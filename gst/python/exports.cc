// What the Python package calls in the plugin, by ctypes: the things that PyGObject cannot do.
// python/cudaops/_plugin.py repeats these declarations. They are no public interface.
#include <gst/video/video.h>

#include <cmath>
#include <utility>

#include "memory/gpu_context.h"
#include "memory/primary_context.h"
#include "python/tensor.h"
#include "support/error.h"

// Weak, so that the plugin needs no Python: they are found in the process that calls.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] int PyCapsule_IsValid(void*, const char*);
extern "C" [[gnu::weak, gnu::visibility("default")]] void* PyCapsule_GetPointer(void*, const char*);
// NOLINTEND(readability-identifier-naming)

namespace cudaops::python {

struct FrameFacts {
  int width;
  int height;
  int device_id;  ///< -1 on the host.
  double time;    ///< NaN if it has none.
};

struct SourceMap {
  std::array<double, 6> matrix;  ///< Two rows, from a frame's pixels to its source's.
  int width;
  int height;
};

struct Region {
  int x;
  int y;
  int width;
  int height;
  const char* label;
  double score;  ///< NaN for none.
};

namespace {

/// Null, or else the text of what went wrong, which lasts until this thread's next call.
template <typename Body>
const char* fault_of(Body body) noexcept {
  thread_local std::string fault;
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    return (fault = error.what()).c_str();
  }
}

/// Holds the metas that this thread's next add_staged_regions() puts on its frame.
thread_local BufferRef staged_regions;

GstPadProbeReturn add_staged_regions(GstPad* /*pad*/, GstPadProbeInfo* info, void* /*data*/) {
  const BufferRef metas = std::move(staged_regions);
  if (!metas) return GST_PAD_PROBE_OK;
  GstBuffer* frame = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
  gst_buffer_copy_into(frame, metas.get(), GST_BUFFER_COPY_META, 0, -1);
  info->data = frame;
  return GST_PAD_PROBE_OK;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// `has_no_gpu` tells a machine without one from a GPU that cannot be used.
const char* cudaops_python_share_context(GstElement* element, int device_id, bool* has_no_gpu) {
  return fault_of([&] {
    try {
      share_primary_context(element, device_id);
    } catch (const NoGpu& why) {
      *has_no_gpu = why.is_absent;
      throw Error(GST_RESOURCE_ERROR_NOT_FOUND, "The GPU cannot be used: ", why.what(), ".");
    }
  });
}

const char* cudaops_python_describe(GstSample* sample, FrameFacts* facts) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  const GstCaps* caps = gst_sample_get_caps(sample);
  GstVideoInfo info;
  if (buffer == nullptr || caps == nullptr || !gst_caps_is_fixed(caps) ||
      !gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw") ||
      !gst_video_info_from_caps(&info, caps))
    return "The sample is no frame of raw video.";
  const GstSegment* segment = gst_sample_get_segment(sample);
  guint64 time = 0;
  const int sign =
      segment->format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID(buffer)
          ? gst_segment_to_stream_time_full(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer), &time)
          : 0;
  *facts = {info.width, info.height, cuda_device_of(buffer),
            sign != 0 ? sign * static_cast<double>(time) / GST_SECOND : NAN};
  return nullptr;
}

/// `map` comes as the identity and the frame's size, and stays so if no cudaresize has moved it.
void cudaops_python_source_map(GstSample* sample, SourceMap* map) {
  constexpr const char* kName = "GstCudaOpsSourceMeta";
  GstCustomMeta* meta = gst_meta_get_info(kName) != nullptr
                            ? gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), kName)
                            : nullptr;
  if (meta == nullptr) return;
  const GstStructure* fields = gst_custom_meta_get_structure(meta);
  const auto size = [&](const char* name) {
    return g_value_get_int(gst_structure_get_value(fields, name));
  };
  // Another element may have scaled the frame since.
  const std::array scales{1.0 * size("width") / map->width, 1.0 * size("height") / map->height,
                          1.0};
  for (std::size_t i = 0; const char* name : {"xx", "xy", "x0", "yx", "yy", "y0"}) {
    map->matrix[i] = g_value_get_double(gst_structure_get_value(fields, name)) * scales[i % 3];
    ++i;
  }
  map->width = size("source-width");
  map->height = size("source-height");
}

/// `stream` is as in DLPack's Python protocol, where -1 asks for no wait.
const char* cudaops_python_make_tensor(GstSample* sample, bool on_host, bool copies, void* stream,
                                       ManagedTensor** tensor) {
  const bool waits = reinterpret_cast<std::intptr_t>(stream) != -1;
  return fault_of([&] {
    *tensor = make_tensor(sample, on_host, copies, waits ? std::optional(stream) : std::nullopt);
  });
}

/// A capsule's destructor. One written in Python would fail while an exception is being raised.
void cudaops_python_destroy_capsule(void* capsule) {
  // A consumer renames the capsule when it takes the tensor.
  if (PyCapsule_IsValid(capsule, "dltensor") == 0) return;
  auto* tensor = static_cast<ManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
  tensor->deleter(tensor);
}

/// A probe in Python cannot make its buffer writable. So it stages the regions, and this probe,
/// which is added after it, puts them on the frame.
void cudaops_python_add_region_probe(GstPad* pad) {
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, add_staged_regions, nullptr, nullptr);
}

void cudaops_python_stage_regions(const Region* regions, std::size_t count) {
  staged_regions.reset(gst_buffer_new());
  for (const Region& region : std::span(regions, count)) {
    GstVideoRegionOfInterestMeta* meta = gst_buffer_add_video_region_of_interest_meta(
        staged_regions.get(), region.label, region.x, region.y, region.width, region.height);
    if (std::isnan(region.score)) continue;
    gst_video_region_of_interest_meta_add_param(
        meta, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, region.score, nullptr));
  }
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace cudaops::python
