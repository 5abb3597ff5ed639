#include "core/base/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/notation.hpp"
#include "core/base/words.hpp"

namespace gridlens {
namespace {

/// The elements that a thread stands on.
Count covered(const Tiling& tiling) {
  const Dim3 reach = tiling.reach();
  const Dim3& extent = tiling.extent;
  return Dim3{std::min(reach.x, extent.x), std::min(reach.y, extent.y), std::min(reach.z, extent.z)}.volume();
}

}  // namespace

Dim3 ceilingGrid(const Dim3& extent, const Dim3& block) {
  Dim3 grid;
  for (int axis = 0; axis < 3; ++axis)
    grid[axis] = block[axis] == 0 ? 0 : extent[axis] / block[axis] + (extent[axis] % block[axis] != 0 ? 1 : 0);
  return grid;
}

Dim3 Tiling::reach() const {
  Dim3 reach;
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = std::min<Count>(Count{grid[axis]} * block[axis], std::numeric_limits<std::uint64_t>::max());
  return reach;
}

Dim3 Tiling::span() const {
  const Dim3 threads = reach();
  return {std::max(threads.x, extent.x), std::max(threads.y, extent.y), std::max(threads.z, extent.z)};
}

Count Tiling::threads() const { return reach().volume(); }

Count Tiling::outside() const { return threads() - covered(*this); }

Count Tiling::uncovered() const { return extent.volume() - covered(*this); }

Count Tiling::uncoveredIfRoundedDown() const {
  Tiling rounded = *this;
  for (int axis = 0; axis < 3; ++axis) {
    // Nobody divides along an axis that the data does not have.
    const bool unused = axis >= rankOf(extent);
    rounded.grid[axis] = block[axis] == 0 ? 0 : unused ? 1 : extent[axis] / block[axis];
  }
  return rounded.uncovered();
}

Dim3 Tiling::positionOf(std::uint64_t blockNumber, std::uint32_t thread) const {
  const Dim3 blockIndex = grid.indexOf(blockNumber);
  Dim3 position = block.indexOf(thread);
  for (int axis = 0; axis < 3; ++axis) position[axis] += blockIndex[axis] * block[axis];
  return position;
}

std::uint64_t Tiling::blockAt(const Dim3& position) const {
  return grid.linear({position.x / block.x, position.y / block.y, position.z / block.z});
}

std::uint32_t Tiling::threadAt(const Dim3& position) const {
  return static_cast<std::uint32_t>(block.linear({position.x % block.x, position.y % block.y, position.z % block.z}));
}

std::vector<std::string> describeAxes(const Tiling& tiling) {
  const Dim3 needed = ceilingGrid(tiling.extent, tiling.block);
  const Dim3 reach = tiling.reach();
  std::vector<std::string> lines;
  for (int axis = 0; axis < std::max({rankOf(tiling.extent), rankOf(tiling.block), rankOf(tiling.grid)}); ++axis) {
    const std::uint64_t extent = tiling.extent[axis];
    const std::string ceiling = fmt::format("Ceiling[{} / {}]", extent, tiling.block[axis]);
    const std::string blocks = counted(tiling.grid[axis], "block");
    const std::string grid = tiling.block[axis] == 0 ? blocks
                             : tiling.grid[axis] == needed[axis]
                                 ? fmt::format("{} = {}", ceiling, blocks)
                                 : fmt::format("{} ({} = {})", blocks, ceiling, needed[axis]);
    const std::string fit = reach[axis] > extent   ? fmt::format("{} past the edge", reach[axis] - extent)
                            : reach[axis] < extent ? fmt::format("{} uncovered", extent - reach[axis])
                                                   : "an exact fit";
    lines.push_back(fmt::format("{}: {}, {}, {}", axisName(axis), grid, counted(reach[axis], "thread"), fit));
  }
  return lines;
}

}  // namespace gridlens
