#include "core/scenes/cell_mask.hpp"

#include <algorithm>
#include <bit>

namespace gridlens::scenes {

CellMask::CellMask(const CellRect& bounds)
    : m_bounds(bounds),
      m_levels(
          static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(std::max(bounds.width, bounds.height)))) +
          1) {}

void CellMask::set(Cell cell, Mark mark) {
  if (!m_bounds.contains(cell)) return;
  std::int64_t x = cell.x - m_bounds.x;
  std::int64_t y = cell.y - m_bounds.y;
  for (Level& level : m_levels) {
    if (const std::uint64_t key = keyOf(x, y); key != level.lastKey) {
      const auto [found, isNew] = level.tiles.try_emplace(key, m_tiles.size());
      if (isNew) m_tiles.emplace_back();
      level.lastKey = key;
      level.lastTile = found->second;
    }
    Mark& held = m_tiles[level.lastTile][placeOf(x, y)];
    if (held >= mark) return;
    held = mark;
    x /= 2;
    y /= 2;
  }
}

Mark CellMask::at(int level, std::int64_t x, std::int64_t y) const {
  if (level >= levels() || x < 0 || y < 0) return Mark::None;
  const auto& tiles = m_levels[static_cast<std::size_t>(level)].tiles;
  const auto found = tiles.find(keyOf(x, y));
  return found == tiles.end() ? Mark::None : m_tiles[found->second][placeOf(x, y)];
}

std::optional<Cell> CellMask::markedNear(Cell cell, int level) const {
  Cell square{(cell.x - m_bounds.x) >> level, (cell.y - m_bounds.y) >> level};
  const Mark gravest = at(level, square.x, square.y);
  if (gravest == Mark::None) return std::nullopt;
  if (at(cell) == gravest) return cell;
  while (level-- > 0) {
    const Cell first{2 * square.x, 2 * square.y};
    for (const int quarter : {3, 2, 1, 0})
      if (at(level, first.x + quarter % 2, first.y + quarter / 2) == gravest)
        square = {first.x + quarter % 2, first.y + quarter / 2};
  }
  return Cell{m_bounds.x + square.x, m_bounds.y + square.y};
}

}  // namespace gridlens::scenes
