#pragma once

#include <stop_token>
#include <vector>

#include "core/model/run.hpp"

namespace gridlens::tracing {

/// Memory as the earlier launches and blocks of a run leave it for one block.
struct BlockStart {
  std::vector<SharedBytes> contents;  // For each of the plan's arrays; null for a shared one.
  std::vector<SharedBytes> isSet;     // A byte for each element. Null if all have values.
  bool isSelfContained = true;        // Given that memory, the block can run without the others.
};

/// Replays the run's own code, which is much faster than the code for stepping. Throws an Error if the block never
/// starts, or Cancelled.
BlockStart findBlockStart(const Run& run, std::size_t launch, std::uint64_t block, const std::stop_token& stop,
                          const Progress& progress);

}  // namespace gridlens::tracing
