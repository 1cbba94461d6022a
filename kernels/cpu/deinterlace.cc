// A frame of one field.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/deinterlace.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

template <typename Word>
void interpolate_row(const DeinterlacePlane& plane, int y, const Sample sample, bool is_alone) {
  const hn::Rebind<Word, Tag<float>> words;
  const auto in_order = [&](Ints word) CUDAOPS_LAMBDA {
    if (sizeof(Word) == 1 || !sample.big_endian) return word;
    return hn::Or(ShiftRight<8>(word), hn::ShiftLeft<8>(hn::And(word, Splat(0xFF))));
  };
  constexpr int kReach = 3;
  std::array<std::array<const std::uint8_t*, 2 * kReach + 1>, kFields> rows{};
  for (int field = 0; field < kFields; ++field) {
    for (int down = -kReach; down <= kReach; ++down)
      rows[field][down + kReach] = plane.row(static_cast<FieldId>(field), y + down);
  }
  const bool is_at_edge = plane.is_edge(y);
  std::uint8_t* to = plane.dst.row(y);
  constexpr int kStep = kLanes * sizeof(Word);
  for (int at = 0, bytes = plane.bytes; at < bytes; at += kStep) {
    const auto read = [&](FieldId field, int down) CUDAOPS_LAMBDA {
      const auto* from = reinterpret_cast<const Word*>(rows[field][down + kReach] + at);
      const Ints word = hn::PromoteTo(Tag<std::int32_t>(), hn::LoadU(words, from));
      if constexpr (sizeof(Word) == 1) return Convert<float>(word);
      return Convert<float>(
          hn::And(hn::ShiftRightSame(in_order(word), sample.shift), Splat(sample.max_code())));
    };
    const Ints code = missing_sample(read, is_alone, is_at_edge, sample);
    std::array<Word, kLanes> made;
    hn::StoreU(hn::DemoteTo(words, in_order(hn::ShiftLeftSame(code, sample.shift))), words,
               made.data());
    at + kStep <= bytes ? std::memcpy(to + at, made.data(), kStep)
                        : std::memcpy(to + at, made.data(), bytes - at);
  }
}

}  // namespace

void run_deinterlace(const DeinterlaceArgs& args, const Context& context) {
  const int height = args.planes[0].rows;
  const auto interpolate =
      args.sample.bytes == 1 ? interpolate_row<std::uint8_t> : interpolate_row<std::uint16_t>;
  const auto make_band = [&](int begin, int end) {
    for (const DeinterlacePlane& plane : args.planes) {
      for (int y = begin * plane.rows / height; y < end * plane.rows / height; ++y) {
        if (y % 2 == args.parity) {
          std::memcpy(plane.dst.row(y), plane.row(kOwn, y), plane.bytes);
        } else {
          interpolate(plane, y, args.sample, args.is_alone);
        }
      }
    }
  };
  for_each_band(context, height, std::int64_t{args.planes[0].bytes} * height, make_band);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
