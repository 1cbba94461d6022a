// Detections as items of a render pass: four solid edges, and a label on a solid ground.
#pragma once

#include <unordered_map>

#include "base/render/pass.h"
#include "elements/annotate/typesetter.h"
#include "elements/redact/detections.h"

namespace cudaops::annotate {

/// All that the look of a detection depends on.
struct Look {
  int width;  ///< Of the stored frame.
  int height;
  double pixel_aspect;
  Orientation orientation;  ///< How a viewer would rotate it.
  ColourSpace space;
  int line_width;  ///< 0 goes by the frame's size.
  int colour;      ///< -1 goes by the label.
  bool draws_labels;

  bool operator==(const Look&) const = default;
};

class Annotator {
 public:
  static constexpr std::size_t kMostDetections = 4096;

  void draw(std::span<const LabelledBox> detections, const Look& look, std::vector<Item>& items);

 private:
  struct Text {
    std::shared_ptr<const Source> source;
    int width = 0;  ///< Upright.
    int height = 0;
  };

  struct Label {
    std::shared_ptr<const Source> solid;
    bool has_white_text = false;
    Text name;
  };

  // Their rectangles are upright, as a viewer sees them.
  void add(const std::shared_ptr<const Source>& source, const Rect& rect,
           std::vector<Item>& items) const;
  void add_edges(const Rect& box, const Label& label, std::vector<Item>& items) const;
  void add_caption(const Rect& box, const Label& label, double score, std::vector<Item>& items);

  void set_look(const Look& look);
  unsigned colour_of(const std::string& name);
  const Label& label_of(GQuark name);
  const Text& score_of(double score, bool is_white);
  Text text_of(const std::string& words, int widest, bool is_white);

  Look look_{};
  Rect picture_;  ///< Upright, as are the next three.
  double pixel_aspect_ = 1;
  int line_width_ = 0;
  int type_size_ = 0;
  std::vector<std::optional<std::string>> colour_owners_;

  // Names and scores are kept apart, so that a score that changes sets no type.
  Typesetter typesetter_;
  std::unordered_map<GQuark, Label> labels_;
  std::unordered_map<long, Text> scores_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace cudaops::annotate
