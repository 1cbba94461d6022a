// The table of compositing operators.
#pragma once

#include <array>
#include <cstdint>

namespace cudaops {

/// A Porter-Duff factor: one + alpha * x + complement * (1 - x), where x is the other side's alpha.
struct Factor {
  float one;
  float alpha;
  float complement;

  constexpr float where_covered() const { return one + alpha; }
  constexpr float where_clear() const { return one + complement; }
};

/// In order of cost, so that a kernel can be built for everything up to one of them.
enum class Method : std::uint8_t { kOver, kPorterDuff, kBlend };

enum class Blend : std::uint8_t {
  kNone,
  kMultiply,
  kScreen,
  kOverlay,
  kDarken,
  kLighten,
  kColorDodge,
  kColorBurn,
  kHardLight,
  kSoftLight,
  kDifference,
  kExclusion,
};

struct Operator {
  Method method;
  Blend blend;
  Factor source;    ///< Fa
  Factor backdrop;  ///< Fb
};

struct NamedOperator {
  const char* name;
  const char* description;
  Operator op;
  bool premultiplied_inputs = false;
};

namespace operators {

inline constexpr Factor kZero{0, 0, 0};
inline constexpr Factor kOne{1, 0, 0};
inline constexpr Factor kInside{0, 1, 0};
inline constexpr Factor kOutside{0, 0, 1};

constexpr Operator porter_duff(Factor source, Factor backdrop) {
  return {Method::kPorterDuff, Blend::kNone, source, backdrop};
}
constexpr Operator blend(Blend mode) { return {Method::kBlend, mode, kOne, kOutside}; }

inline constexpr Operator kOver{Method::kOver, Blend::kNone, kOne, kOutside};
inline constexpr Operator kIn = porter_duff(kInside, kZero);
inline constexpr Operator kOut = porter_duff(kOutside, kZero);
inline constexpr Operator kAtop = porter_duff(kInside, kOutside);
inline constexpr Operator kXor = porter_duff(kOutside, kOutside);
inline constexpr Operator kPlus = porter_duff(kOne, kOne);
inline constexpr Operator kSource = porter_duff(kOne, kZero);

/// An operator's index is its public value, so new ones go at the end. 0 to 12 are NPP's.
inline constexpr auto kAll = std::to_array<NamedOperator>({
    {"over", "The layer in front of what lies below", kOver},
    {"in", "The layer, only where something lies below", kIn},
    {"out", "The layer, only where nothing lies below", kOut},
    {"atop", "The layer in front, within the shape of what lies below", kAtop},
    {"xor", "Each side where the other is clear", kXor},
    {"plus", "The sum of both sides", kPlus},
    {"over-premul", "over, with premultiplied inputs", kOver, true},
    {"in-premul", "in, with premultiplied inputs", kIn, true},
    {"out-premul", "out, with premultiplied inputs", kOut, true},
    {"atop-premul", "atop, with premultiplied inputs", kAtop, true},
    {"xor-premul", "xor, with premultiplied inputs", kXor, true},
    {"plus-premul", "plus, with premultiplied inputs", kPlus, true},
    {"premul", "The layer alone, with premultiplied output", kSource},
    {"source", "The layer alone", kSource},
    {"clear", "Neither side", porter_duff(kZero, kZero)},
    {"dest-over", "The layer behind what lies below", porter_duff(kOutside, kOne)},
    {"dest-in", "What lies below, only where the layer is opaque", porter_duff(kZero, kInside)},
    {"dest-out", "What lies below, only where the layer is clear", porter_duff(kZero, kOutside)},
    {"dest-atop", "What lies below in front, within the layer's shape",
     porter_duff(kOutside, kInside)},
    {"multiply", "Blend: the product, which darkens", blend(Blend::kMultiply)},
    {"screen", "Blend: the product of the complements, which lightens", blend(Blend::kScreen)},
    {"overlay", "Blend: multiply or screen, by what lies below", blend(Blend::kOverlay)},
    {"darken", "Blend: the darker value", blend(Blend::kDarken)},
    {"lighten", "Blend: the lighter value", blend(Blend::kLighten)},
    {"color-dodge", "Blend: brighten what lies below by the layer", blend(Blend::kColorDodge)},
    {"color-burn", "Blend: darken what lies below by the layer", blend(Blend::kColorBurn)},
    {"hard-light", "Blend: multiply or screen, by the layer", blend(Blend::kHardLight)},
    {"soft-light", "Blend: a gentler hard-light", blend(Blend::kSoftLight)},
    {"difference", "Blend: the absolute difference", blend(Blend::kDifference)},
    {"exclusion", "Blend: difference with less contrast", blend(Blend::kExclusion)},
});

inline constexpr int kPremulIndex = 12;

}  // namespace operators
}  // namespace cudaops
