// Launch numbers, shared by the kernels and the code that launches them.
#pragma once

namespace cudaops::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = ~0U;

/// Pixel kernels: one tile a thread.
inline constexpr int kBlockColumns = 32;
inline constexpr int kBlockRows = 4;
inline constexpr int kBlockThreads = kBlockColumns * kBlockRows;

/// How far a PrefetchPlan reaches. On an H200, RGBA over RGBA at 4K takes 31.8 us with none, 29.4
/// with 1, and 28.7 with 2 to 8.
inline constexpr int kBlocksAheadPerProcessor = 4;

/// The source rows whose loads a thread has in flight as it filters down.
inline constexpr int kRowsInFlight = 3;

/// Blocks that must fit on a multiprocessor, which limits their registers.
inline constexpr int kGraphicsBlocksPerProcessor = 6;
inline constexpr int kOneLayerBlocksPerProcessor = 5;
inline constexpr int kStackBlocksPerProcessor = 4;
inline constexpr int kResolveBlocksPerProcessor = 6;
inline constexpr int kMaskBlocksPerProcessor = 7;
inline constexpr int kConvertBlocksPerProcessor = 5;

/// Blits: a warp makes this many rows, from one run of source columns for each of its threads.
inline constexpr int kBlitRows = 4;
inline constexpr int kBlitRun = 8;
inline constexpr int kBlitBlocksPerProcessor = 7;

/// Redaction: a thread's samples, side by side.
inline constexpr int kRedactRun = 4;
inline constexpr int kRedactBlocksPerProcessor = 6;
/// Averaging: a team is made large enough to leave each thread so many rows, if it can be.
inline constexpr int kAverageThreads = 128;
inline constexpr int kAverageRows = 24;
inline constexpr int kAverageRowsInFlight = 4;
/// By the words that a thread reads at once. Fewer leave no registers for the next kernel to start.
#if __CUDA_ARCH__ == 750  // It holds only 1024 threads.
constexpr int average_blocks_per_processor(int /*words*/) { return 8; }
#else
constexpr int average_blocks_per_processor(int words) { return words == 1 ? 10 : 8; }
#endif
/// Statistics: a thread's strip is this many of the thumbnail's units high. With one, most of a
/// block's time goes on joining its sums; with 16, a sum of signals could pass 32 bits.
inline constexpr int kLeastStripUnits = 2;
inline constexpr int kMostStripUnits = 15;
inline constexpr int kStatisticsThreads = 256;
inline constexpr int kStatisticsBlocksPerProcessor = 2;

/// Reductions.
inline constexpr int kMeterThreads = 256;
inline constexpr int kMeterBlocksPerProcessor = 4;
inline constexpr int kMeterBytesInFlight = 64;  ///< For each thread.
/// Each block copies the table, so a deeper one is read where it is.
inline constexpr int kMostSharedTableBits = 12;

}  // namespace cudaops::cuda
