#include "elements/resize/source_meta.h"

namespace cudaops {
namespace {

constexpr const char* kSourceMeta = "GstCudaOpsSourceMeta";
constexpr const char* kUnstatedKey = "cudaops-unstated-geometry";

}  // namespace

Area Mapping::apply(const Area& part) const {
  const Area rotated = rotation.apply(part, 1.0, 1.0);
  return {area.left + rotated.left * area.width(), area.top + rotated.top * area.height(),
          area.left + rotated.right * area.width(), area.top + rotated.bottom * area.height()};
}

Mapping Mapping::inverse() const {
  const Area whole{-area.left / area.width(), -area.top / area.height(),
                   (1 - area.left) / area.width(), (1 - area.top) / area.height()};
  return {rotation.inverse(), rotation.inverse().apply(whole, 1.0, 1.0)};
}

Mapping ResizeStep::mapping() const {
  return Mapping{{}, from.fractions(crop)}.inverse().then({rotation, to.fractions(place)});
}

bool ResizeStep::moves_pixels() const {
  const Rect whole{0, 0, from.width, from.height};
  return rotation.rotates() || crop != whole || place != whole || to.width != from.width ||
         to.height != from.height;
}

/// With no tags, since an element that drops it would leave a crop unknown.
void register_source_meta() {
  static std::array<const char*, 1> no_tags{nullptr};
  gst_meta_register_custom(kSourceMeta, no_tags.data(), nullptr, nullptr, nullptr);
}

std::vector<ResizeStep> resize_steps_of(GstBuffer* frame) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, kSourceMeta);
  const GValue* value = meta != nullptr
                            ? gst_structure_get_value(gst_custom_meta_get_structure(meta), "steps")
                            : nullptr;
  if (!G_VALUE_HOLDS(value, G_TYPE_BYTES)) return {};
  gsize size = 0;
  const auto* first = static_cast<const ResizeStep*>(
      g_bytes_get_data(static_cast<GBytes*>(g_value_get_boxed(value)), &size));
  const std::span steps(first, size / sizeof(ResizeStep));
  return {steps.begin(), steps.end()};
}

void add_resize_step(GstBuffer* frame, const ResizeStep& step) {
  std::vector<ResizeStep> steps = resize_steps_of(frame);
  steps.push_back(step);
  Mapping forward;
  Area picture{0, 0, 1, 1};
  for (const ResizeStep& one : steps) {
    forward = forward.then(one.mapping());
    picture = one.mapping().apply(picture).intersection(one.to.fractions(one.place));
  }
  const auto [rotation, area] = forward.inverse();
  const FrameShape& source = steps[0].from;
  const auto [columns, rows] = rotation.size(step.to.width, step.to.height);
  const double across = (rotation.flips_x ? -1 : 1) * area.width() * source.width / columns;
  const double down = (rotation.flips_y ? -1 : 1) * area.height() * source.height / rows;

  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, kSourceMeta);
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(frame, kSourceMeta);
  GBytes* bytes = g_bytes_new(steps.data(), std::span(steps).size_bytes());
  // clang-format off
  gst_structure_set(gst_custom_meta_get_structure(meta),
      "steps", G_TYPE_BYTES, bytes,
      "source-width", G_TYPE_INT, source.width,
      "source-height", G_TYPE_INT, source.height,
      "width", G_TYPE_INT, step.to.width,
      "height", G_TYPE_INT, step.to.height,
      "left", G_TYPE_DOUBLE, picture.left * step.to.width,
      "top", G_TYPE_DOUBLE, picture.top * step.to.height,
      "right", G_TYPE_DOUBLE, picture.right * step.to.width,
      "bottom", G_TYPE_DOUBLE, picture.bottom * step.to.height,
      "xx", G_TYPE_DOUBLE, rotation.transposes ? 0 : across,
      "xy", G_TYPE_DOUBLE, rotation.transposes ? across : 0,
      "x0", G_TYPE_DOUBLE, (rotation.flips_x ? area.right : area.left) * source.width,
      "yx", G_TYPE_DOUBLE, rotation.transposes ? down : 0,
      "yy", G_TYPE_DOUBLE, rotation.transposes ? 0 : down,
      "y0", G_TYPE_DOUBLE, (rotation.flips_y ? area.bottom : area.top) * source.height, nullptr);
  // clang-format on
  g_bytes_unref(bytes);
}

bool has_unstated_geometry(GstElement* element) {
  return g_object_get_data(G_OBJECT(element), kUnstatedKey) != nullptr;
}

void set_has_unstated_geometry(GstElement* element, bool has) {
  g_object_set_data(G_OBJECT(element), kUnstatedKey, has ? element : nullptr);
}

}  // namespace cudaops
