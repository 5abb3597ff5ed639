#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "core/base/lanes.hpp"

namespace gridlens {

/// The executor copies, locks and clears an array in pages. No access lies across two.
inline constexpr int kPageShift = 12;
inline constexpr std::uint32_t kPageBytes = 1U << kPageShift;

/// Where the lanes of one access point, in bytes from the start of an array that holds them all.
struct LaneOffsets {
  static constexpr unsigned kGroup = 8;  // The rows of a block are often no longer.

  alignas(64) std::array<std::uint32_t, kWarpSize> relative;  // To `base`, modulo 2^32.
  std::uint32_t base = 0;
  LaneMask inRun = 0;  // Lanes that lie where they would if their group were one unbroken run.
  LaneMask alike = 0;  // Lanes that point where the first of their group does.
  // The bounds of `relative`, if they are known.
  std::int32_t lowest = 0;
  std::int32_t highest = std::numeric_limits<std::int32_t>::max();

  std::uint32_t operator[](unsigned lane) const { return base + relative[lane]; }
  /// Whether `count` lanes of one group, from `first`, are all among `lanes` and form a run.
  bool isRun(LaneMask lanes, unsigned first, unsigned count) const {
    return (~(lanes & inRun) & laneRange(first, count)) == 0;
  }
  /// Whether all lie in firstPage() and lastPage().
  bool isClose() const { return std::int64_t{highest} - lowest <= kPageBytes; }
  std::uint32_t firstPage() const { return (base + lowest) >> kPageShift; }
  std::uint32_t lastPage() const { return (base + highest) >> kPageShift; }
};

}  // namespace gridlens
