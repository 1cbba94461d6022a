#include "elements/alphacomp/overlay_source.h"

#include <gst/base/gstbasetransform.h>

#include <utility>

#include "base/side/topology.h"
#include "core/sprite_args.h"
#include "support/error.h"

namespace cudaops::alphacomp {
namespace {

/// Neither scaled, nor multiplied by its global alpha.
GstBuffer* pixels_of(GstVideoOverlayRectangle* rectangle, bool straight = false) {
  const int own = straight ? 0 : gst_video_overlay_rectangle_get_flags(rectangle);
  return gst_video_overlay_rectangle_get_pixels_unscaled_raw(
      rectangle,
      static_cast<GstVideoOverlayFormatFlags>(own | GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA));
}

/// What a rectangle shares with its copies.
using Likeness = std::tuple<GstBuffer*, int, int, guint, guint>;

Likeness likeness_of(GstVideoOverlayRectangle* rectangle) {
  Likeness likeness;
  auto& [pixels, x, y, width, height] = likeness;
  pixels = pixels_of(rectangle);
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
  return likeness;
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
  throw Error(GST_STREAM_ERROR_FORMAT, text("An overlay rectangle is ", width, "x", height,
                                            "; the limit is ", kMaxSide, " pixels a side."));
}

}  // namespace

void OverlaySource::configure(bool draws) {
  draws_ = draws;
  pictures_.clear();
}

void OverlaySource::gather(GstBuffer* frame) {
  rectangles_.clear();
  // Sequence numbers rise, so these are the oldest.
  while (copies_.size() > kMaxSprites) copies_.erase(copies_.begin());
  void* state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             frame, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)) {
    GstVideoOverlayComposition* composition =
        reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay;
    // In GStreamer 1.22, an overlay element copies the rectangles of the meta that it was given,
    // and may go on sending those copies when they are out of date.
    std::set<Likeness> earlier;
    for (const Gathered& one : rectangles_) earlier.insert(likeness_of(one.rectangle));
    const guint count = gst_video_overlay_composition_n_rectangles(composition);
    const guint holder = gst_video_overlay_composition_get_seqnum(composition);
    const std::size_t before = rectangles_.size();
    std::vector<guint> repeats;
    for (guint i = 0; i < count; ++i) {
      GstVideoOverlayRectangle* rectangle =
          gst_video_overlay_composition_get_rectangle(composition, i);
      const guint seqnum = gst_video_overlay_rectangle_get_seqnum(rectangle);
      if (earlier.empty() || !earlier.contains(likeness_of(rectangle))) {
        if (!copies_.contains({holder, seqnum})) rectangles_.push_back({rectangle, seqnum});
      } else if (std::ranges::count(rectangles_, seqnum, &Gathered::seqnum) == 0) {
        repeats.push_back(seqnum);
      }
    }
    // Such an element always adds a rectangle of its own.
    if (rectangles_.size() > before) {
      for (const guint seqnum : repeats) copies_.emplace(holder, seqnum);
    }
    if (rectangles_.size() > kMaxSprites) {
      throw Error(GST_STREAM_ERROR_FORMAT,
                  text("A frame has ", rectangles_.size(), " overlay rectangles; the limit is ",
                       kMaxSprites, "."));
    }
  }
}

OverlaySource::Picture OverlaySource::picture_of(GstVideoOverlayRectangle* rectangle,
                                                 const VideoStream& main) {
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
  return {content_of(pixels, meta),
          std::move(stream),
          premultiplied ? AlphaMode::kPremultiplied : AlphaMode::kStraight,
          is_rgb,
          width,
          height};
}

void OverlaySource::add_to(Plan& plan, const MainFrame& frame) {
  if (!draws_) return;
  const std::size_t changed = plan.changed.size();
  try {
    add_rectangles(plan, frame);
    was_faulty_ = false;
  } catch (const Error& fault) {
    if (!upstream_latency(GST_BASE_TRANSFORM_SINK_PAD(element_)).live) throw;
    plan.sprites.clear();
    plan.changed.resize(changed);
    if (!std::exchange(was_faulty_, true))
      post_warning(element_, text(fault.what(), " Such frames go without their overlays."));
  }
}

void OverlaySource::add_rectangles(Plan& plan, const MainFrame& frame) {
  gather(frame.buffer);
  if (rectangles_.empty()) return;
  if (pictures_.size() > 4 * kMaxSprites) pictures_.clear();
  const Rect bounds = frame.video.shape.bounds();
  shown_.clear();
  plan.sprites.reserve(rectangles_.size());
  plan.changed.reserve(plan.changed.size() + rectangles_.size());
  for (const auto& [rectangle, seqnum] : rectangles_) {
    int x = 0;
    int y = 0;
    guint width = 0;
    guint height = 0;
    gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
    check_sides(width, height);
    const float alpha = gst_video_overlay_rectangle_get_global_alpha(rectangle);
    if (x >= bounds.right || y >= bounds.bottom || alpha == 0) continue;
    const Rect whole{x, y, x + static_cast<int>(width), y + static_cast<int>(height)};
    const Rect area = whole.intersection(bounds);
    if (area.empty()) continue;
    auto known = pictures_.find(seqnum);
    if (known == pictures_.end())
      known = pictures_.emplace(seqnum, picture_of(rectangle, frame.video)).first;
    const Picture& picture = known->second;
    plan.sprites.push_back({picture.content, whole, Opacity::of(alpha), picture.alpha_mode,
                            picture.is_rgb && !plan.colour_of_sprites &&
                                picture.width == whole.width() &&
                                picture.height == whole.height()});
    plan.changed.push_back(area);
    shown_.push_back({rectangle, &picture});
  }
  plan.frame_of_sprite = [this](std::size_t i) {
    const auto& [rectangle, picture] = shown_[i];
    return std::make_shared<const LayerFrame>(LayerFrame{
        share(pixels_of(rectangle, !picture->is_rgb)), picture->stream, picture->content});
  };
}

BufferRef OverlaySource::strip(BufferRef frame) const {
  if (!draws_ || !frame || gst_buffer_get_video_overlay_composition_meta(frame.get()) == nullptr)
    return frame;
  frame.reset(gst_buffer_make_writable(frame.release()));
  const auto remove = [](GstBuffer*, GstMeta** meta, void*) {
    if ((*meta)->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) *meta = nullptr;
    return gboolean{TRUE};
  };
  gst_buffer_foreach_meta(frame.get(), remove, nullptr);
  return frame;
}

}  // namespace cudaops::alphacomp
