#include "app/gui/views/pictures/colouring.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/base/lanes.hpp"

namespace gridlens::gui {
namespace {

constexpr std::array kNames{"block", "thread", "warp", "lane", "reads", "writes", "pass", "value"};

Dim3 tripleAt(const BuiltIns& values, std::size_t first) {
  return {values[first], values[first + 1], values[first + 2]};
}

/// As many colours as leave a block unlike the one below it.
int coloursForBlocks(const Dim3& grid) {
  if (grid.volume() <= shades::kCategories) return shades::kCategories;
  if (grid.y == 1) return 7;  // A wrapped row holds a power of two of blocks.
  for (const std::uint64_t colours : {8, 7, 6, 5})
    if (grid.x % colours > 1 && grid.x % colours < colours - 1) return static_cast<int>(colours);
  return grid.x % 8 == 0 ? 7 : 8;
}

/// Many threads read better as a gradient, which shows the direction in which they count.
ColourScale ordered(std::uint64_t count) {
  return count <= shades::kCategories ? ColourScale::categories(0, count - 1)
                                      : ColourScale::ramp(0, static_cast<double>(count - 1));
}

bool showsThread(Colouring colouring) { return colouring == Colouring::Block || colouring == Colouring::Thread; }

}  // namespace

QString nameOf(Colouring colouring) {
  const int builtIn = builtInNumber(colouring);
  return builtIn < 0 ? kNames.at(static_cast<std::size_t>(colouring)) : kBuiltInNames.at(builtIn);
}

QString labelOf(Colouring colouring) { return colouring == Colouring::Pass ? "loop pass" : nameOf(colouring); }

bool isOfThread(Colouring colouring) { return colouring < Colouring::Reads || colouring >= Colouring::FirstBuiltIn; }

std::uint64_t numberOf(Colouring colouring, const BuiltIns& thread) {
  const std::uint64_t inBlock = tripleAt(thread, 6).linear(tripleAt(thread, 0));
  switch (colouring) {
    case Colouring::Block: return tripleAt(thread, 9).linear(tripleAt(thread, 3));
    case Colouring::Thread: return inBlock;
    case Colouring::Warp: return inBlock / kWarpSize;
    case Colouring::Lane: return inBlock % kWarpSize;
    default: return thread.at(builtInNumber(colouring));
  }
}

std::uint32_t builtInOf(ThreadId thread, const Dim3& grid, const Dim3& block, std::size_t builtIn) {
  const auto axis = static_cast<int>(builtIn % 3);
  switch (builtIn / 3) {
    case 0: return block.indexOf(thread.thread)[axis];
    case 1: return grid.indexOf(thread.block)[axis];
    case 2: return block[axis];
    default: return grid[axis];
  }
}

ColourScale ColourScale::categories(std::uint64_t lowest, std::uint64_t highest, int colours) {
  ColourScale scale;
  scale.m_colours = static_cast<std::uint64_t>(colours);
  scale.m_first = lowest;
  scale.m_last = highest;
  return scale;
}

ColourScale ColourScale::ramp(double lowest, double highest) {
  ColourScale scale;
  scale.m_lowest = lowest;
  scale.m_highest = highest;
  return scale;
}

ColourScale ColourScale::ofThreads(Colouring colouring, const Dim3& grid, const Dim3& block) {
  const auto threads = std::max<std::uint64_t>(static_cast<std::uint64_t>(block.volume()), 1);
  switch (colouring) {
    case Colouring::Block:
      return categories(0, std::max<std::uint64_t>(static_cast<std::uint64_t>(grid.volume()), 1) - 1,
                        coloursForBlocks(grid));
    case Colouring::Thread: return ordered(threads);
    case Colouring::Warp: return categories(0, (threads - 1) / kWarpSize);
    case Colouring::Lane: return ordered(std::min<std::uint64_t>(threads, kWarpSize));
    default: break;
  }
  const int axis = builtInNumber(colouring) % 3;
  switch (builtInNumber(colouring) / 3) {
    case 0: return ordered(std::max<std::uint64_t>(block[axis], 1));
    case 1: return categories(0, std::max<std::uint64_t>(grid[axis], 1) - 1);
    case 2: return categories(block[axis], block[axis]);
    default: return categories(grid[axis], grid[axis]);
  }
}

Shade ColourScale::ofAmount(double amount) const {
  // Halved, so that the span of any two doubles is finite.
  const double share = m_highest > m_lowest ? (amount / 2 - m_lowest / 2) / (m_highest / 2 - m_lowest / 2) : 0.5;
  const double step = (share > 0 ? std::min(share, 1.0) : 0) * (shades::kRampSteps - 1);
  return static_cast<Shade>(shades::kFirstOfRamp + static_cast<int>(step));
}

LegendSection ColourScale::legend(const QString& title, const Namer& name) const {
  const auto text = [&](std::uint64_t number) { return name ? name(number) : countText(number); };
  LegendSection section{title};
  if (m_colours == 0) {
    const auto lowest = static_cast<std::uint64_t>(m_lowest);
    const auto highest = static_cast<std::uint64_t>(m_highest);
    if (highest - lowest >= 6) return {title, {}, text(lowest), text(highest)};
    for (std::uint64_t number = lowest; number <= highest; ++number)
      section.entries.push_back({text(number), ofNumber(number)});
    return section;
  }
  for (std::uint64_t number = m_first; number <= m_last && number - m_first < m_colours; ++number) {
    QString entry = text(number);
    if (m_last - number >= m_colours) entry += ", " + text(number + m_colours);
    if (m_last - number >= 2 * m_colours) entry += ", …";
    section.entries.push_back({entry, ofNumber(number)});
  }
  return section;
}

LegendSection threadLegend(Colouring colouring, const Dim3& grid, const Dim3& block) {
  ColourScale::Namer name;
  if (colouring == Colouring::Block) name = [&](std::uint64_t number) { return placeText(number, grid); };
  if (colouring == Colouring::Thread) name = [&](std::uint64_t number) { return placeText(number, block); };
  return ColourScale::ofThreads(colouring, grid, block).legend(labelOf(colouring), name);
}

void explainThreadCells(Colouring colouring, Picture& picture) {
  if (!showsThread(colouring)) return;
  picture.cellPrefix = "t";
  picture.numbersNote = "cells show threadIdx";
}

QString threadCellText(Colouring colouring, std::uint64_t number, const Dim3& block) {
  return showsThread(colouring) ? shortPlaceText(number, block) : QString::number(number);
}

}  // namespace gridlens::gui
