#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.hpp"

namespace gridlens {

/// Ceiling[extent / block] on each axis, exact for every size. An axis whose block is 0 gives 0.
Dim3 ceilingGrid(const Dim3& extent, const Dim3& block);

/// A grid of blocks laid over the data.
struct Tiling {
  Dim3 extent;
  Dim3 block;
  Dim3 grid;

  bool operator==(const Tiling&) const = default;

  Dim3 reach() const;  // grid * block on each axis.
  Count threads() const;
  Count outside() const;    // Threads past the data's edge: the overhang.
  Count uncovered() const;  // Elements that no thread stands on.
  Count uncoveredIfRoundedDown() const;
};

/// The arithmetic of each axis in use: "x: Ceiling[1000 / 256] = 4 blocks, 1024 threads, 24 past the edge".
std::vector<std::string> describeAxes(const Tiling& tiling);

}  // namespace gridlens
