#include "elements/annotate/annotator.h"

#include <cmath>

namespace cudaops::annotate {
namespace {

constexpr std::array<unsigned, 17> kPalette{
    0x30E040, 0xA05A20, 0x3060FF, 0xFFE020, 0xFF40E0, 0x20E0F0, 0xFF9010, 0x9040F0, 0xB0FF60,
    0xFFA8C0, 0x009080, 0xFF4040, 0x90B8FF, 0xA01050, 0x90FFD0, 0x809000, 0xFFE8B0};

bool is_dark(unsigned colour) {
  return 0.299 * (colour >> 16) + 0.587 * (colour >> 8 & 255) + 0.114 * (colour & 255) < 128;
}

}  // namespace

void Annotator::draw(std::span<const LabelledBox> detections, const Look& look,
                     std::vector<Item>& items) {
  set_look(look);
  constexpr std::size_t kItemsOfEach = 7;
  items.reserve(kItemsOfEach * detections.size());
  const auto box_of = [&](const Area& area) {
    const Rect stored = in_pixels(area.intersection({0, 0, 1, 1}), look.width, look.height);
    return look.orientation.apply(stored, look.width, look.height);
  };
  for (const LabelledBox& one : detections) add_edges(box_of(one.area), label_of(one.label), items);
  if (!look.draws_labels) return;
  // Last, so that no edge crosses one.
  for (const LabelledBox& one : detections) {
    if (const Rect box = box_of(one.area); !box.empty())
      add_caption(box, label_of(one.label), one.confidence, items);
  }
}

void Annotator::set_look(const Look& look) {
  // A tracker may give every object a label of its own.
  constexpr std::size_t kMostCachedBytes = 64 << 20;
  if (look == look_ && cached_bytes_ <= kMostCachedBytes &&
      labels_.size() + scores_.size() <= 2 * kMostDetections)
    return;
  labels_.clear();
  scores_.clear();
  cached_bytes_ = 0;
  look_ = look;
  const auto [width, height] = look.orientation.size(look.width, look.height);
  picture_ = {0, 0, width, height};
  pixel_aspect_ = look.orientation.transposes ? 1 / look.pixel_aspect : look.pixel_aspect;
  const auto side = static_cast<int>(std::min<double>(width * pixel_aspect_, height));
  line_width_ = look.line_width != 0 ? look.line_width : 2 * std::max((side + 360) / 720, 1);
  type_size_ = std::max(side / 45, 11);
}

void Annotator::add(const std::shared_ptr<const Source>& source, const Rect& rect,
                    std::vector<Item>& items) const {
  if (!source || rect.empty() || !rect.overlaps(picture_)) return;
  Item& item = items.emplace_back();
  item.source = source;
  item.rect = look_.orientation.inverse().apply(rect, picture_.right, picture_.bottom);
}

/// They lie inside the box.
void Annotator::add_edges(const Rect& box, const Label& label, std::vector<Item>& items) const {
  const int down = line_width_;
  const auto across =
      static_cast<int>(std::clamp(std::round(down / pixel_aspect_), 1.0, 1.0 * kMaxSide));
  const Rect inner{box.left + across, box.top + down, box.right - across, box.bottom - down};
  if (inner.empty()) return add(label.solid, box, items);
  for (const Rect& edge : {Rect{box.left, box.top, box.right, inner.top},
                           {box.left, inner.bottom, box.right, box.bottom},
                           {box.left, inner.top, inner.left, inner.bottom},
                           {inner.right, inner.top, box.right, inner.bottom}})
    add(label.solid, edge, items);
}

/// Above the box, or inside it where the picture ends there.
void Annotator::add_caption(const Rect& box, const Label& label, double score,
                            std::vector<Item>& items) {
  const Text none;
  const Text& figure = std::isnan(score) ? none : score_of(score, label.has_white_text);
  const int width = label.name.width + figure.width;
  const int height = std::max(label.name.height, figure.height);
  int x = std::max(std::min(box.left, picture_.right - width), 0);
  const int y = box.top >= height ? box.top - height
                                  : std::max(std::min(box.top, picture_.bottom - height), 0);
  add(label.solid, {x, y, x + width, y + height}, items);
  for (const Text* text : {&label.name, &figure}) {
    const int top = y + (height - text->height) / 2;
    add(text->source, {x, top, x + text->width, top + text->height}, items);
    x += text->width;
  }
}

/// The name chooses it, so that it is mostly the same in every run. If another name has taken that
/// one, it is the next that is free.
unsigned Annotator::colour_of(const std::string& name) {
  const std::size_t first = g_str_hash(name.c_str()) % kPalette.size();
  colour_owners_.resize(kPalette.size());
  for (std::size_t step = 0; step < kPalette.size(); ++step) {
    const std::size_t entry = (first + step) % kPalette.size();
    if (!colour_owners_[entry]) colour_owners_[entry] = name;
    if (colour_owners_[entry] == name) return kPalette[entry];
  }
  return kPalette[first];
}

const Annotator::Label& Annotator::label_of(GQuark name) {
  if (const auto known = labels_.find(name); known != labels_.end()) return known->second;
  const std::string words = name != 0 ? g_quark_to_string(name) : "";
  const unsigned colour = look_.colour >= 0 ? look_.colour : colour_of(words);
  Label label{solid_source(colour, look_.space, kGraphicsWhite), is_dark(colour)};
  if (look_.draws_labels && !words.empty()) {
    const int room = picture_.right - score_of(0, label.has_white_text).width;
    label.name = text_of(words, std::max(room, 1), label.has_white_text);
  }
  return labels_[name] = std::move(label);
}

const Annotator::Text& Annotator::score_of(double score, bool is_white) {
  constexpr double kLargest = 1e6;
  const long hundredths = std::lround(100 * std::clamp(score, -kLargest, kLargest));
  Text& text = scores_[2 * hundredths + (is_white ? 1 : 0)];
  if (!text.source) {
    std::array<char, G_ASCII_DTOSTR_BUF_SIZE> digits{};
    g_ascii_formatd(digits.data(), digits.size(), "%.2f", static_cast<double>(hundredths) / 100);
    text = text_of(digits.data(), picture_.right, is_white);
  }
  return text;
}

Annotator::Text Annotator::text_of(const std::string& words, int widest, bool is_white) {
  std::shared_ptr<Source> source =
      frame_source(typesetter_.set(words, type_size_, pixel_aspect_, widest, is_white));
  const VideoStream& stream = *source->frame->stream;
  source->is_overlay = true;
  source->alpha_mode = AlphaMode::kPremultiplied;
  source->orientation = look_.orientation.inverse();
  if (look_.space.transfer != Transfer::kSdr)
    source->colour = {colour_space_of({}), look_.space, kGraphicsWhite};
  cached_bytes_ += stream.info.size;
  return {std::move(source), stream.shape.width, stream.shape.height};
}

}  // namespace cudaops::annotate
