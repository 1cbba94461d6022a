// Runs the steps of a Route, but for those whose results are cached.
#pragma once

#include "base/render/cache.h"
#include "memory/job.h"

namespace cudaops {

/// The steps to floats of several routes, which then share a launch.
struct PendingResolves {
  std::vector<Resolve> resolves;
  std::vector<Cache::Entry*> entries;  ///< That they make.

  void run(Job& job);
};

class RouteRunner {
 public:
  /// `content` stands for the pixels of a source that has no frame.
  RouteRunner(Job& job, Cache& cache, const Route& route, std::uint64_t content);

  // By the kind of the last step.
  /// With `pending`, the step before it may be left there.
  Layer layer(PendingResolves* pending = nullptr);
  void add_blits(const Planes& dst, std::vector<Blit>& blits);
  ConvertArgs convert_args(const Conversion& conversion);

 private:
  Layer bind(int index, const Rect& area);
  Planes input_of(int index, const Rect& area);
  Planes upload(const Rect& area);
  void run(int index, const Planes& dst, const Rect& area);
  void add_blits(int index, const Rect& area, const Planes& dst, std::span<const Rect> parts,
                 std::vector<Blit>& blits);
  ConvertArgs convert_args(int index, const Planes& dst, const Rect& area,
                           const Conversion& conversion);
  Resolve resolve_args(int index, const Planes& dst, const Rect& area);
  ImageKey key_of(const Step* step) const;

  Job& job_;
  Cache& cache_;
  const Route& route_;
  const Source& source_;
  std::uint64_t content_;
  int last_;
  PendingResolves* pending_ = nullptr;
};

}  // namespace cudaops
