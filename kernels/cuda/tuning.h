// Launch numbers, shared by the kernels and the code that launches them.
#pragma once

namespace cudaops::cuda {

inline constexpr int kWarp = 32;

/// Pixel kernels: one tile a thread.
inline constexpr int kBlockColumns = 32;
inline constexpr int kBlockRows = 4;
inline constexpr int kBlockThreads = kBlockColumns * kBlockRows;

/// How far a PrefetchPlan reaches. On an H200, RGBA over RGBA at 4K takes 31.8 us with none, 29.4
/// with 1, and 28.7 with 2 to 8.
inline constexpr int kBlocksAheadPerProcessor = 4;

/// A layer's tile that is larger takes too many registers to be loaded while another is applied.
inline constexpr unsigned kMostBytesLoadedAhead = 32;

/// Scaling: output columns a block, and source columns that it stages at a time; a row a warp.
inline constexpr int kScaleThreads = 128;
inline constexpr int kScaleRows = kScaleThreads / kWarp;

/// Reductions.
inline constexpr int kMeterThreads = 256;
inline constexpr int kMeterBlocksPerProcessor = 4;
inline constexpr int kMeterRunsInFlight = 4;

}  // namespace cudaops::cuda
