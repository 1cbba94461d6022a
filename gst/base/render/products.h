// What the stages of preparation have made, kept for as long as it is of use.
#pragma once

#include <unordered_map>

#include "base/render/plan.h"
#include "base/render/shelf.h"
#include "memory/colour_tables.h"

namespace cudaops {

enum class Stage { kUpload, kTurn, kKey, kConvert, kScale };

/// One stage's output for one content.
struct Product {
  std::uint64_t content = 0;  ///< 0: it stands for nothing.
  View recipe;                ///< What of a View bears on this stage.
  Rect area;                  ///< What `image` is to hold.
  bool is_made = false;
  int uses = 0;
  Image image;
  Scratch memory;
};

class Products {
 public:
  void begin_frame();
  /// These layers of the frame are still to be prepared, and may want what was made for them.
  void expect(std::span<const PlannedLayer> layers) { later_ = layers; }

  /// Null unless one is for this area or more.
  Product* find(Stage stage, const PlannedLayer& planned, const Rect& area);
  /// One that is yet to be made. Its area is `whole`, if the picture is held and its visible part
  /// changes: one that slides into view is then prepared twice, not on every frame.
  Product& add(Stage stage, const PlannedLayer& planned, const Rect& area, const Rect& whole);

  /// Valid for this frame.
  const Conversion& conversion(DeviceContext& device, const ColourChange& change);

 private:
  using Shelves = std::array<Shelf<Product>, 5>;

  /// What is kept of a frame that recurs.
  struct Keepsake {
    std::weak_ptr<const LayerFrame> frame;
    Shelves shelves;
    std::int64_t bytes = 0;
    std::uint64_t last_used = 0;
  };

  Shelf<Product>& shelf_for(Stage stage, const PlannedLayer& planned);

  Shelves common_;
  Shelf<ColourTables> tables_;
  std::unordered_map<std::uint64_t, Keepsake> keepsakes_;
  std::int64_t keepsake_bytes_ = 0;
  std::uint64_t now_ = 0;
  std::span<const PlannedLayer> later_;
};

}  // namespace cudaops
