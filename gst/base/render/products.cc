#include "base/render/products.h"

#include <utility>

#include "core/bands.h"

namespace cudaops {
namespace {

View recipe_of(Stage stage, const View& view) {
  if (stage == Stage::kScale) {
    View recipe = view;
    // Where a stamp's window begins decides which pixels share its chroma.
    if (!view.is_stamp) recipe.window = {};
    return recipe;
  }
  View recipe{.channel = view.channel};
  if (stage != Stage::kUpload && view.turn.turns()) {
    recipe.crop = view.crop;
    recipe.turn = view.turn;
  }
  if (stage >= Stage::kKey) recipe.key = view.key;
  if (stage == Stage::kConvert) {
    recipe.colour = view.colour;
    recipe.alpha_mode = view.alpha_mode;
  }
  return recipe;
}

/// The most that all stages could make of it.
std::int64_t bytes_prepared(const PlannedLayer& planned) {
  constexpr int kFloatPixelBytes = 16;
  const View& view = planned.view;
  const Rect own = planned.frame->stream->shape.bounds();
  const Rect scaled{0, 0, view.width, view.height};
  const auto stored = static_cast<std::int64_t>(planned.frame->stream->info.size);
  return stored * (view.turn.turns() ? 3 : 1) + (view.colour ? 8 * pixels_in(own) : 0) +
         kFloatPixelBytes *
             ((view.key ? pixels_in(own) : 0) + (scaled != own ? pixels_in(scaled) : 0));
}

}  // namespace

void Products::begin_frame() {
  constexpr int kFramesBetweenSweeps = 64;
  for (Shelf<Product>& shelf : common_) shelf.begin_frame();
  tables_.begin_frame();
  if (++now_ % kFramesBetweenSweeps != 0) return;
  std::erase_if(keepsakes_, [&](const auto& numbered) {
    const bool is_gone = numbered.second.frame.expired();
    if (is_gone) keepsake_bytes_ -= numbered.second.bytes;
    return is_gone;
  });
}

const Conversion& Products::conversion(DeviceContext& device, const ColourChange& change) {
  ColourTables* tables = tables_.find([&](const ColourTables& one) { return one.is_for(change); });
  // One that the last frame used is likely wanted again by a later layer of this one.
  if (tables == nullptr)
    tables =
        &tables_.make_room([](const ColourTables&, std::uint64_t unused) { return unused > 1; });
  return tables->conversion(device, change);
}

Shelf<Product>& Products::shelf_for(Stage stage, const PlannedLayer& planned) {
  constexpr std::int64_t kMostKeepsakeBytes = std::int64_t{1} << 30;
  const auto index = static_cast<std::size_t>(stage);
  if (!planned.frame->recurs) return common_[index];
  Keepsake& keepsake = keepsakes_[planned.frame->content];
  // Judged once a frame, so that nothing is freed that this frame's kernels will read.
  if (std::exchange(keepsake.last_used, now_) != now_) {
    keepsake.frame = planned.frame;
    keepsake_bytes_ -= keepsake.bytes;
    keepsake.bytes = bytes_prepared(planned);
    if (keepsake_bytes_ + keepsake.bytes > kMostKeepsakeBytes) {
      keepsake.bytes = 0;
      keepsake.shelves = {};
    }
    keepsake_bytes_ += keepsake.bytes;
    for (Shelf<Product>& shelf : keepsake.shelves) shelf.begin_frame();
  }
  return (keepsake.bytes != 0 ? keepsake.shelves : common_)[index];
}

Product* Products::find(Stage stage, const PlannedLayer& planned, const Rect& area) {
  const View recipe = recipe_of(stage, planned.view);
  return shelf_for(stage, planned).find([&](const Product& product) {
    return product.content == planned.frame->content && product.recipe == recipe &&
           product.area.contains(area);
  });
}

Product& Products::add(Stage stage, const PlannedLayer& planned, const Rect& area,
                       const Rect& whole) {
  constexpr std::int64_t kMostPixelsPreparedWhole = 1 << 23;
  const std::uint64_t content = planned.frame->content;
  const View recipe = recipe_of(stage, planned.view);
  Shelf<Product>& shelf = shelf_for(stage, planned);
  if (Product* moved = shelf.find_unused([&](const Product& product) {
        return product.content == content && product.recipe == recipe;
      })) {
    moved->area = pixels_in(whole) <= kMostPixelsPreparedWhole ? whole : area;
    moved->is_made = false;
    return *moved;
  }

  // Each edge is rounded by itself, so a box that only moves goes back and forth between sizes.
  const auto may_return = [&](const Product& product, std::uint64_t frames_unused) {
    constexpr std::uint64_t kMostFramesUnused = 16;
    return stage == Stage::kScale && product.content == content && !planned.frame->recurs &&
           frames_unused <= kMostFramesUnused && product.recipe.crop == recipe.crop &&
           product.recipe.key == recipe.key && std::abs(product.recipe.width - recipe.width) <= 1 &&
           std::abs(product.recipe.height - recipe.height) <= 1;
  };
  Product& spare = shelf.make_room([&](const Product& product, std::uint64_t frames_unused) {
    return !may_return(product, frames_unused) &&
           std::ranges::none_of(later_, [&](const PlannedLayer& layer) {
             return layer.frame->content == product.content;
           });
  });
  spare = {.content = content, .recipe = recipe, .area = area, .memory = std::move(spare.memory)};
  return spare;
}

}  // namespace cudaops
