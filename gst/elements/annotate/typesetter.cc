#include "elements/annotate/typesetter.h"

#include <pango/pangocairo.h>

#include <cmath>

#include "support/error.h"

namespace cudaops::annotate {
namespace {

ObjectRef<PangoContext> make_context() {
  // A font map of its own, since the streaming thread may change.
  const ObjectRef<PangoFontMap> fonts(pango_cairo_font_map_new());
  ObjectRef<PangoContext> context(pango_font_map_create_context(fonts.get()));
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(context.get(), options);
  cairo_font_options_destroy(options);
  return context;
}

}  // namespace

std::shared_ptr<const SourceFrame> Typesetter::set(const std::string& words, int rows,
                                                   double pixel_aspect, int widest, bool is_white) {
  if (!context_) context_ = make_context();
  const ObjectRef<PangoLayout> layout(pango_layout_new(context_.get()));
  PangoFontDescription* font = pango_font_description_from_string("Sans");
  pango_font_description_set_absolute_size(font, rows * PANGO_SCALE);
  pango_layout_set_font_description(layout.get(), font);
  pango_font_description_free(font);

  constexpr std::size_t kMostBytes = 1024;
  const auto bytes = static_cast<gssize>(std::min(words.size(), kMostBytes));
  pango_layout_set_text(layout.get(), take_string(g_utf8_make_valid(words.c_str(), bytes)).c_str(),
                        -1);
  const int margin = rows / 6 + 1;
  const double room = std::clamp(widest * pixel_aspect - 2 * margin, 1.0, 1.0 * kMaxSide);
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  pango_layout_set_width(layout.get(), static_cast<int>(room) * PANGO_SCALE);
  PangoRectangle line;
  pango_layout_get_pixel_extents(layout.get(), nullptr, &line);
  const auto width = static_cast<int>(
      std::clamp(std::ceil((line.width + 2 * margin) / pixel_aspect), 1.0, 1.0 * widest));
  const int height = std::clamp(line.height, 1, 2 * rows);

  auto stream = std::make_shared<const VideoStream>(
      make_video_stream(GST_VIDEO_FORMAT_BGRA, width, height, {.full_range = true}));
  const std::size_t size = stream->info.size;
  auto* pixels = static_cast<std::uint8_t*>(g_malloc0(size));
  BufferRef buffer(gst_buffer_new_wrapped(pixels, size));
  cairo_surface_t* surface = cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width,
                                                                 height, stream->info.stride[0]);
  cairo_t* cairo = cairo_create(surface);
  const double ink = is_white ? 1 : 0;
  cairo_set_source_rgb(cairo, ink, ink, ink);
  cairo_scale(cairo, 1 / pixel_aspect, 1);
  // Text that runs from right to left lies at the far end of the layout.
  cairo_move_to(cairo, margin - line.x, -line.y);
  pango_cairo_show_layout(cairo, layout.get());
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
  return std::make_shared<const SourceFrame>(std::move(buffer), std::move(stream), new_content());
}

}  // namespace cudaops::annotate
