#pragma once

#include <array>
#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/base/tiling.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// What one thread of kernels/diagnostic.cu reported: threadIdx, blockIdx, blockDim and gridDim, each x, y, z.
using BuiltIns = std::array<std::uint32_t, 12>;
extern const std::array<const char*, 12> kBuiltInNames;  // "threadIdx.x" … "gridDim.z"

/// The reports from a box of positions, where a thread's position is blockIdx * blockDim + threadIdx.
struct ThreadMap {
  Tiling tiling;
  Box window;  // Within tiling.reach().
  Backend backend = Backend::Cpu;
  std::vector<BuiltIns> cells;  // By window.size.linear(position - window.origin).
};

/// Runs the diagnostic kernel on the blocks that `window` meets, so the cost follows the window and not the
/// launch. The window is clipped to the launch. Throws Error (an illegal launch, no GPU) or Cancelled.
ThreadMap mapThreads(const Tiling& tiling, const Box& window, const RunOptions& options = {},
                     const std::stop_token& stop = {});

}  // namespace gridlens
