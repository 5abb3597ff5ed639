#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.hpp"

namespace gridlens {

/// Ceiling[extent / block] on each axis, exact for every size. An axis whose block is 0 gives 0.
Dim3 ceilingGrid(const Dim3& extent, const Dim3& block);

constexpr bool isWithin(const Dim3& position, const Dim3& size) {
  return position.x < size.x && position.y < size.y && position.z < size.z;
}

/// A grid of blocks laid over the data.
struct Tiling {
  Dim3 extent;
  Dim3 block;
  Dim3 grid;

  bool operator==(const Tiling&) const = default;

  Dim3 reach() const;  // grid * block on each axis.
  Dim3 span() const;   // The box that holds both the data and the threads.
  Count threads() const;
  Count outside() const;    // Threads past the data's edge: the overhang.
  Count uncovered() const;  // Elements that no thread stands on.
  Count uncoveredIfRoundedDown() const;

  /// blockIdx * blockDim + threadIdx, from the linear numbers of the block and the thread, and back.
  Dim3 positionOf(std::uint64_t blockNumber, std::uint32_t thread) const;
  std::uint64_t blockAt(const Dim3& position) const;
  std::uint32_t threadAt(const Dim3& position) const;
};

/// The arithmetic of each axis in use: "x: Ceiling[1000 / 256] = 4 blocks, 1024 threads, 24 past the edge".
std::vector<std::string> describeAxes(const Tiling& tiling);

}  // namespace gridlens
