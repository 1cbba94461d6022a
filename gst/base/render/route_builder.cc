#include "base/render/route_builder.h"

#include "base/render/rotation.h"
#include "core/bands.h"

namespace cudaops {
namespace {

using enum Step::Kind;

/// One of an image's channels, as a grey image of the same memory.
Image channel_of(Image image, Channel channel) {
  if (channel == Channel::kColor) return image;
  image.format = {.model = Model::kGrey,
                  .sample = image.format.sample,
                  .components = {image.format.components[kAlpha]}};
  image.format.sample.inverted = channel == Channel::kInverseAlpha;
  image.coding = make_coding(image.format, {});
  return image;
}

Image sized(Image shape, int width, int height) {
  shape.planes = {};
  shape.width = width;
  shape.height = height;
  return shape;
}

/// It has the luma weights of the space that its values are in.
Image float_shape(int planes, int width, int height, const Image& space) {
  Image shape{{}, width, height, float_format(planes)};
  shape.coding = make_coding(shape.format, {});
  shape.coding.luma = space.coding.luma;
  return shape;
}

std::array<int, 2> half_pixels(ChromaSite site, Subsampling cells) {
  return {site.is_cosited_x ? 1 : 1 << cells.x, site.is_cosited_y ? 1 : 1 << cells.y};
}

/// Whether the source samples of a few outputs fit a BlitWindow.
bool fits_window(const Axis& axis, int samples_in_group) {
  const double pixels = 3 * axis.radius() + 5 * axis.target_cell * axis.shrink() + 12;
  return pixels * samples_in_group / axis.source_cell <= BlitWindow::kSamples - 8;
}

/// Leaves an axis at its size, with a sample for each pixel. Returns what remains to be done.
Axis put_off(Axis& luma, Axis& chroma) {
  Axis rest = luma;
  rest.origin = 0;
  if (rest.field >= 0) rest.field ^= luma.origin & 1;
  for (Axis* axis : {&luma, &chroma}) {
    axis->to = axis->from;
    axis->target_cell = 1;
    axis->target_site = std::min(axis->target_site, 1);
    if (axis->field >= 0) axis->field = axis->origin & 1;
  }
  return rest;
}

Axis identity_after(const Axis& axis) { return {.from = axis.outputs(), .to = axis.outputs()}; }

}  // namespace

RouteBuilder::RouteBuilder(const Item& item, const Image& target, const Rect& rect, ChromaSite site)
    : source_(*item.source),
      target_(target),
      rect_(rect),
      target_site_(site),
      route_{&item},
      image_(channel_of(source_.image, source_.channel)),
      part_(source_.cropped()),
      mode_(source_.alpha_mode),
      needs_key_(source_.key),
      has_fields_(image_.interlaced && !source_.is_mask &&
                  (!source_.orientation.rotates() ||
                   (source_.site && source_.orientation == Orientation{.flips_x = true}))) {
  if (source_.site) site_ = half_pixels(*source_.site, image_.format.chroma);
  if (source_.orientation.rotates()) rotate();
  if (source_.colour) convert_source();
}

Step& RouteBuilder::add(Step::Kind kind, const Image& result) {
  Step& step = route_.steps.emplace_back(Step{kind, reading(), {}, result});
  image_ = result;
  return step;
}

void RouteBuilder::rotate() {
  const Orientation orientation = source_.orientation;
  const Rotation rotation(image_, part_, orientation);
  add(kRotate, rotation.result());
  part_ = rotation.part();
  if (!source_.site) return;
  if (orientation.transposes) std::swap(site_[0], site_[1]);
  if (orientation.flips_x) site_[0] = (2 << image_.format.chroma.x) - site_[0];
  if (orientation.flips_y) site_[1] = (2 << image_.format.chroma.y) - site_[1];
}

void RouteBuilder::convert_source() {
  // Straight, and fine enough for the conversion's bounds at half the bytes of floats.
  static const Image deep = full_range_shape("RGBA64_LE");
  if (needs_key_) {
    add(kKey, float_shape(kComponents, image_.width, image_.height, deep));
    needs_key_ = false;
    mode_ = AlphaMode::kPremultiplied;
  }
  add(kConvert, sized(deep, image_.width, image_.height));
  mode_ = AlphaMode::kStraight;
}

Axes RouteBuilder::axes(Subsampling luma_cells, Subsampling chroma_cells) const {
  const bool is_sited = source_.site.has_value();
  const bool goes_by_field =
      has_fields_ && target_.interlaced && (is_sited || part_.height() != rect_.height());
  const auto axis = [&](int way, Subsampling source_cells, Subsampling target_cells) {
    Axis made = way == 0 ? Axis{source_.method, part_.left, part_.width(), rect_.width()}
                         : Axis{source_.method, part_.top, part_.height(), rect_.height()};
    made.source_cell = 1 << (way == 0 ? source_cells.x : source_cells.y);
    made.target_cell = 1 << (way == 0 ? target_cells.x : target_cells.y);
    if (is_sited) {
      made.source_site = made.source_cell == 1 ? 1 : site_[way];
      made.target_site = half_pixels(target_site_, target_cells)[way];
    }
    made.has_fields = way == 1 && !is_sited && made.source_cell == 2 && image_.interlaced;
    if (way == 1 && goes_by_field) made.field = (rect_.top + (source_.swaps_fields ? 1 : 0)) & 1;
    return made;
  };
  const Subsampling chroma = image_.format.chroma;
  return {axis(0, {}, luma_cells), axis(1, {}, luma_cells), axis(0, chroma, chroma_cells),
          axis(1, chroma, chroma_cells)};
}

Layer RouteBuilder::reading() const {
  Layer layer{
      .alpha_mode = mode_, .is_keyed = needs_key_, .clips = source_.is_mask, .image = image_};
  if (needs_key_) layer.key = *source_.key;
  return layer;
}

/// A step that decodes to the components of `space`, and scales unless the axes change nothing.
Step& RouteBuilder::add_reader(Step::Kind kind, const Image& result, const Axes& axes,
                               const Image& space) {
  Step& step = add(kind, result);
  Layer& layer = step.layer;
  Coding& coding = layer.image.coding;
  const bool is_linear = !layer.is_keyed && !layer.clips && mode_ != AlphaMode::kMatte;
  if (space.coding.is_yuv && !source_.is_mask && !is_in_target_space_) {
    layer.to_yuv = !is_linear || !coding.is_yuv || coding.luma != space.coding.luma;
    if (!layer.to_yuv) coding = without_matrix(coding);
  }
  const bool by_codes = is_linear && can_scale_codes(layer.image.format);
  const bool interpolates = by_codes && source_.site &&
                            !(axes.chroma_across.is_identity() && axes.chroma_down.is_identity());
  if (!interpolates && axes.across.is_identity() && axes.down.is_identity()) {
    layer.x = -axes.across.origin;
    layer.y = -axes.down.origin;
    return step;
  }
  step.axes = axes;
  layer.scaling.kind = by_codes ? Scaling::Kind::kCodes : Scaling::Kind::kPixels;
  layer.scaling.limits_alpha = filter_of(source_.method).has_negative_lobes && !layer.is_opaque();
  if (by_codes) coding = without_bias(coding);
  return step;
}

/// Returns the axes that read the result as it is.
Axes RouteBuilder::add_floats(const Axes& axes, const Image& space, bool needs_alpha) {
  const bool is_grey = source_.is_mask && image_.format.model == Model::kGrey;
  const int planes = is_grey ? 1 : needs_alpha || !reading().is_opaque() ? kComponents : 3;
  add_reader(kScale, float_shape(planes, axes.across.outputs(), axes.down.outputs(), space), axes,
             space);
  part_ = image_.bounds();
  mode_ = AlphaMode::kPremultiplied;
  needs_key_ = false;
  is_in_target_space_ = true;
  return {identity_after(axes.across), identity_after(axes.down)};
}

/// Kernels filter down first. That is wasted on columns that are then merged; and where the shrink
/// is steep, it leaves a GPU too few threads. So one direction may get a step of its own. Returns
/// what is left to do.
Axes RouteBuilder::split(Axes axes, const Image& space) {
  constexpr int kSmallPicture = 1 << 20;
  const double across = axes.across.shrink();
  const double down = axes.down.shrink();
  const bool across_first = across > 2 && across > 8 * down &&
                            std::int64_t{axes.across.from} * axes.down.to > 4 * kSmallPicture;
  const bool down_first = across > 15 && down > 1 && filter_of(source_.method).widens &&
                          pixels_in(part_) > kSmallPicture / 8;
  if (!across_first && !down_first) return axes;
  const Axis rest = across_first ? put_off(axes.down, axes.chroma_down)
                                 : put_off(axes.across, axes.chroma_across);
  axes = add_floats(axes, space);
  route_.steps.back().layer.scaling.limits_alpha = false;
  (across_first ? axes.down : axes.across) = rest;
  return axes;
}

bool RouteBuilder::can_blit(const Image& result) const {
  const Format& from = image_.format;
  const Format& to = result.format;
  const bool is_grey = from.model == Model::kGrey && to.model == Model::kGrey && source_.site &&
                       !from.sample.big_endian && !to.sample.big_endian;
  const bool is_yuv =
      can_scale_codes(from) && can_scale_codes(to) && image_.coding.luma == result.coding.luma;
  // The mean of an interlaced cell is not over neighbouring rows.
  const bool has_field_cells = result.interlaced && to.chroma.y != 0 && !source_.site;
  if (!(is_grey || is_yuv) || !reading().is_opaque() || has_field_cells) return false;
  const Axes all = axes({}, to.chroma);
  const auto samples = [&](int c) { return from.components[c].step / from.sample.bytes; };
  return fits_window(all.across, samples(0)) &&
         (is_grey || fits_window(all.chroma_across, samples(1)));
}

/// The source's rectangle lies at (x, y) of the result.
void RouteBuilder::add_blit(const Image& result, int x, int y) {
  Axes all = axes({}, result.format.chroma);
  all.across.first_pixel = all.chroma_across.first_pixel = -x & (all.chroma_across.target_cell - 1);
  all.down.first_pixel = all.chroma_down.first_pixel = -y & (all.chroma_down.target_cell - 1);
  Step& step = add(kBlit, result);
  step.axes = all;
  step.layer.x = x;
  step.layer.y = y;
  step.layer.area = rect_.moved(x - rect_.left, y - rect_.top).intersection(result.bounds());
}

Rect RouteBuilder::clipped(const Rect& area) const {
  return route_.item->clip ? area.intersection(*route_.item->clip) : area;
}

bool RouteBuilder::is_scaled() const {
  return part_.width() != rect_.width() || part_.height() != rect_.height();
}

Rect RouteBuilder::blittable_area() const {
  const Item& item = *route_.item;
  if (item.op.method != Method::kOver || item.opacity.complement != 0 || !can_blit(target_))
    return {};
  const Rect area = clipped(rect_.intersection(target_.bounds()));
  if (source_.site) return area;
  const Subsampling chroma = target_.format.chroma;
  // Compositing is as quick as a blit that has nothing to scale, unless that is a copy.
  const bool is_copy = image_.format == target_.format && !(image_.interlaced && chroma.y != 0) &&
                       (rect_.left - part_.left) % (1 << chroma.x) == 0 &&
                       (rect_.top - part_.top) % (1 << chroma.y) == 0;
  const Rect cells = inner_cells(area, chroma);
  return (is_scaled() || is_copy) && !cells.empty() ? cells : Rect{};
}

bool RouteBuilder::is_worth_caching() const {
  // Past this, reading the floats of an enlarged image takes longer than enlarging it again.
  constexpr std::int64_t kMostEnlargedPixels = 1 << 20;
  return is_scaled() && (pixels_in(rect_) <= pixels_in(part_) ||
                         pixels_in(rect_.intersection(target_.bounds())) <= kMostEnlargedPixels);
}

/// Filtered as it is drawn, it would leave a GPU few threads, each with more taps than it can
/// cache.
bool RouteBuilder::is_steep() const {
  const bool by_codes = can_scale_codes(image_.format) && !needs_key_;
  return filter_of(source_.method).widens &&
         pixels_in(part_) >= (by_codes ? 20 : 6) * pixels_in(rect_);
}

Route RouteBuilder::blit(bool is_held) && {
  if (is_held && is_worth_caching()) {
    const Rect cells = inner_cells(rect_, target_.format.chroma);
    add_blit(sized(target_, cells.width(), cells.height()), rect_.left - cells.left,
             rect_.top - cells.top);
    part_ = image_.bounds();
    rect_ = cells;
  }
  add_blit(target_, rect_.left, rect_.top);
  return std::move(route_);
}

Route RouteBuilder::end_with_composite(const Image& result, const Axes& axes, const Rect& rect) {
  Layer& layer = add_reader(kComposite, result, axes, target_).layer;
  layer.x += rect.left;
  layer.y += rect.top;
  layer.area = clipped(rect.intersection(result.bounds()));
  layer.opacity = route_.item->opacity;
  layer.op = route_.item->op;
  return std::move(route_);
}

/// Returns what is left for the step that composites.
Axes RouteBuilder::scale(const Axes& axes, bool is_apart) {
  const Axes rest = split(axes, target_);
  return is_apart ? add_floats(rest, target_) : rest;
}

Route RouteBuilder::composite(bool is_held, bool may_split) && {
  const bool scales_apart = (is_held && is_worth_caching()) || (may_split && is_steep());
  return end_with_composite(target_, scale(axes({}, {}), scales_apart), rect_);
}

Route RouteBuilder::composite_luma() && {
  Image luma = target_;
  luma.format.chroma = {};
  luma.format.components[1] = luma.format.components[2] = {};
  return end_with_composite(luma, scale(axes({}, {}), is_steep()), rect_);
}

Route RouteBuilder::composite_chroma() && {
  const Subsampling cells = target_.format.chroma;
  Image chroma = target_;
  chroma.format.chroma = {};
  chroma.format.components[0] = chroma.format.components[kAlpha] = {};
  chroma.width = divide_up(target_.width, 1 << cells.x);
  chroma.height = target_.plane_area(chroma.format.components[1].plane, target_.bounds()).bottom;
  return end_with_composite(chroma, scale(axes(cells, cells), is_steep()), chroma.bounds());
}

Route RouteBuilder::convert() && {
  static const Image rgb = full_range_shape("RGBA64_LE");
  const Axes all = axes({}, target_.format.chroma);
  const bool moves_chroma = source_.site && image_.format.model == Model::kYuv &&
                            !(all.chroma_across.is_identity() && all.chroma_down.is_identity());
  if (is_scaled() || part_ != image_.bounds() || moves_chroma) {
    // The source's own range and matrix, in 16 bits.
    Image deep = sized(target_, target_.width, target_.height);
    deep.format = *find_format(target_.format.chroma.y != 0 ? "P016_LE" : "Y444_16LE");
    deep.format.chroma = target_.format.chroma;
    deep.coding = make_coding(
        deep.format, {image_.coding.full_range, {image_.coding.luma[0], image_.coding.luma[2]}});
    deep.coding.luma = image_.coding.luma;
    if (can_blit(deep)) {
      add_blit(deep, 0, 0);
    } else {
      add_floats(split(axes({}, {}), rgb), rgb, true);
    }
  }
  add(kConvert, target_);
  return std::move(route_);
}

}  // namespace cudaops
