#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/tiling.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// What one thread of kernels/diagnostic.cu reported: threadIdx, blockIdx, blockDim and gridDim, each x, y, z.
using BuiltIns = std::array<std::uint32_t, 12>;
inline constexpr std::array kBuiltInNames{"threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x",
                                          "blockIdx.y",  "blockIdx.z",  "blockDim.x",  "blockDim.y",
                                          "blockDim.z",  "gridDim.x",   "gridDim.y",   "gridDim.z"};

/// The reports from a box of positions, where a thread's position is blockIdx * blockDim + threadIdx.
struct ThreadMap {
  Tiling tiling;
  Box window;  // Within tiling.reach().
  Backend backend = Backend::Cpu;
  std::vector<BuiltIns> cells;  // By window.size.linear(position - window.origin).
};

}  // namespace gridlens
