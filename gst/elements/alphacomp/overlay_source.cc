#include "elements/alphacomp/overlay_source.h"

#include <gst/base/gstbasetransform.h>

#include <utility>

#include "base/side/topology.h"
#include "elements/box_metas.h"
#include "support/error.h"

namespace cudaops::alphacomp {
namespace {

constexpr std::size_t kMaxRectangles = 4096;

/// Neither scaled, nor multiplied by its global alpha.
GstBuffer* pixels_of(GstVideoOverlayRectangle* rectangle, bool straight = false) {
  const int own = straight ? 0 : gst_video_overlay_rectangle_get_flags(rectangle);
  return gst_video_overlay_rectangle_get_pixels_unscaled_raw(
      rectangle,
      static_cast<GstVideoOverlayFormatFlags>(own | GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA));
}

/// What a rectangle shares with its copies.
using Likeness = std::tuple<GstBuffer*, double, double, double, double>;

Likeness likeness_of(GstVideoOverlayRectangle* rectangle) {
  const auto [left, top, right, bottom] = render_area_of(rectangle);
  return {pixels_of(rectangle), left, top, right, bottom};
}

/// A rectangle gets a new sequence number when it is copied or faded, so a small picture is known
/// by its bytes. Hashing a large one would take longer than sending it again.
std::uint64_t content_of(GstBuffer* pixels, const GstVideoMeta& meta) {
  constexpr gsize kMostBytesHashed = 256 << 10;
  GstMapInfo map;
  if (gst_buffer_get_size(pixels) > kMostBytesHashed || !gst_buffer_map(pixels, &map, GST_MAP_READ))
    return new_content();
  const auto hash = [](const void* data, std::size_t size) {
    return std::hash<std::string_view>()({static_cast<const char*>(data), size});
  };
  const std::array<std::uint64_t, 6> parts{
      hash(map.data, map.size),           meta.format,   meta.width, meta.height,
      static_cast<guint>(meta.stride[0]), meta.offset[0]};
  gst_buffer_unmap(pixels, &map);
  // No number from new_content() has this bit.
  return hash(parts.data(), sizeof parts) | std::uint64_t{1} << 63;
}

void check_sides(guint width, guint height) {
  if (width <= kMaxSide && height <= kMaxSide) return;
  throw Error(GST_STREAM_ERROR_FORMAT, "An overlay rectangle is ", width, "x", height,
              "; the limit is ", kMaxSide, " pixels a side.");
}

}  // namespace

void OverlaySource::configure(bool draws) {
  draws_ = draws;
  known_.clear();
}

void OverlaySource::gather(GstBuffer* frame) {
  rectangles_.clear();
  // Sequence numbers rise, so these are the oldest.
  while (copies_.size() > kMaxRectangles) copies_.erase(copies_.begin());
  void* state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             frame, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)) {
    GstVideoOverlayComposition* composition =
        reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay;
    // In GStreamer 1.22, an overlay element copies the rectangles of the meta that it was given,
    // and may go on sending those copies when they are out of date.
    std::set<Likeness> earlier;
    for (GstVideoOverlayRectangle* one : rectangles_) earlier.insert(likeness_of(one));
    const guint count = gst_video_overlay_composition_n_rectangles(composition);
    const guint holder = gst_video_overlay_composition_get_seqnum(composition);
    const std::size_t before = rectangles_.size();
    std::vector<guint> repeats;
    for (guint i = 0; i < count; ++i) {
      GstVideoOverlayRectangle* rectangle =
          gst_video_overlay_composition_get_rectangle(composition, i);
      const guint seqnum = gst_video_overlay_rectangle_get_seqnum(rectangle);
      if (earlier.empty() || !earlier.contains(likeness_of(rectangle))) {
        if (!copies_.contains({holder, seqnum})) rectangles_.push_back(rectangle);
      } else if (std::ranges::count(rectangles_, seqnum, gst_video_overlay_rectangle_get_seqnum) ==
                 0) {
        repeats.push_back(seqnum);
      }
    }
    // Such an element always adds a rectangle of its own.
    if (rectangles_.size() > before) {
      for (const guint seqnum : repeats) copies_.emplace(holder, seqnum);
    }
    if (rectangles_.size() > kMaxRectangles) {
      throw Error(GST_STREAM_ERROR_FORMAT, "A frame has ", rectangles_.size(),
                  " overlay rectangles; the limit is ", kMaxRectangles, ".");
    }
  }
}

std::shared_ptr<const Source> OverlaySource::source_of(GstVideoOverlayRectangle* rectangle,
                                                       const VideoStream& main) const {
  GstBuffer* pixels = pixels_of(rectangle);
  const GstVideoMeta& meta = *gst_buffer_get_video_meta(pixels);
  check_sides(meta.width, meta.height);
  const bool is_rgb = meta.format == GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB;
  // GStreamer's own blending takes AYUV to be in the matrix of a YUV frame.
  const Colorimetry colorimetry{is_rgb, colorimetry_of(main.info).matrix};
  const auto width = static_cast<int>(meta.width);
  const auto height = static_cast<int>(meta.height);
  auto stream = std::make_shared<const VideoStream>(
      make_video_stream(meta.format, width, height, colorimetry));
  check_frame(pixels, *stream, "sink, in an overlay rectangle,");
  // GStreamer premultiplies the codes of AYUV, zeros and all, so it is asked to undo that.
  if (!is_rgb) pixels = pixels_of(rectangle, true);
  const bool premultiplied = is_rgb && (gst_video_overlay_rectangle_get_flags(rectangle) &
                                        GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA) != 0;
  const std::shared_ptr<Source> source = frame_source(std::make_shared<const SourceFrame>(
      share(pixels), std::move(stream), content_of(pixels, meta)));
  source->is_overlay = true;
  source->alpha_mode = premultiplied ? AlphaMode::kPremultiplied : AlphaMode::kStraight;
  if (main.space.transfer != Transfer::kSdr)
    source->colour = {colour_space_of({}), main.space, white_};
  return source;
}

void OverlaySource::add_to(Pass& pass, const MainFrame& frame, double white) {
  if (!draws_) return;
  if (std::exchange(white_, white) != white) known_.clear();
  ++frames_;
  try {
    add_rectangles(pass, frame);
    was_faulty_ = false;
  } catch (const Error& fault) {
    if (!upstream_latency(GST_BASE_TRANSFORM_SINK_PAD(element_)).live) throw;
    pass.items.clear();
    if (!std::exchange(was_faulty_, true))
      post_warning(element_, fault.what(), " Such frames go without their overlays.");
  }
  // Each holds its pixels, so none is kept that this frame lacks.
  if (known_.size() > pass.items.size())
    std::erase_if(known_,
                  [&](const auto& numbered) { return numbered.second.last_seen != frames_; });
}

void OverlaySource::add_rectangles(Pass& pass, const MainFrame& frame) {
  gather(frame.buffer);
  const Area bounds = frame.video.shape.bounds().as<double>();
  pass.items.reserve(rectangles_.size());
  for (GstVideoOverlayRectangle* rectangle : rectangles_) {
    const Area place = render_area_of(rectangle);
    check_sides(static_cast<guint>(place.width()), static_cast<guint>(place.height()));
    const float alpha = gst_video_overlay_rectangle_get_global_alpha(rectangle);
    if (alpha == 0 || !place.overlaps(bounds) || place.empty()) continue;
    const guint seqnum = gst_video_overlay_rectangle_get_seqnum(rectangle);
    auto known = known_.find(seqnum);
    if (known == known_.end())
      known = known_.emplace(seqnum, Known{source_of(rectangle, frame.video)}).first;
    known->second.last_seen = frames_;
    pass.items.push_back({known->second.source, place.as<int>(), Opacity::of(alpha)});
  }
}

BufferRef OverlaySource::strip(BufferRef frame) const {
  if (!draws_ || !frame || gst_buffer_get_video_overlay_composition_meta(frame.get()) == nullptr)
    return frame;
  frame.reset(gst_buffer_make_writable(frame.release()));
  remove_metas(frame.get(), [](GstMeta* meta) {
    return meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  });
  return frame;
}

}  // namespace cudaops::alphacomp
