#include "core/model/block_cover.hpp"

namespace gridlens {

std::uint64_t BlockCover::blockAt(const Dim3& position) const {
  Dim3 index = kOrigin;
  for (int axis = 0; axis < 3; ++axis)
    if (const auto along = gridAxes[axis]) index[*along] = position[axis] / tiles.block[axis] % grid[*along];
  return grid.linear(index);
}

Dim3 BlockCover::cornerOf(std::uint64_t blockNumber) const {
  const Dim3 index = grid.indexOf(blockNumber);
  Dim3 corner = kOrigin;
  for (int axis = 0; axis < 3; ++axis)
    if (const auto along = gridAxes[axis]) corner[axis] = index[*along] * tiles.block[axis];
  return corner;
}

}  // namespace gridlens
