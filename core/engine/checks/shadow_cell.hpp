#pragma once

#include <cstdint>

#include "core/engine/checks/shadow.hpp"

/// The 32 bits that Shadow keeps for each granule.
namespace gridlens::cell {

// The kinds of access since the last barrier, and the one thread that made them.
inline constexpr std::uint32_t kRead = 1;
inline constexpr std::uint32_t kWrite = 2;
inline constexpr std::uint32_t kAtomic = 4;
inline constexpr int kThreadShift = 3;
inline constexpr std::uint32_t kThread = 0x7ffU << kThreadShift;  // All ones: several threads.
// Which barrier that was. When the count wraps, old accesses look recent, which only over-marks.
inline constexpr int kIntervalShift = 14;
inline constexpr std::uint32_t kInterval = 0x1fffU << kIntervalShift;
// What outlasts a barrier: the kinds of access in the whole launch, and two flags.
inline constexpr int kLaunchShift = 27;
inline constexpr std::uint32_t kWritten = 1U << 30;
inline constexpr std::uint32_t kSuspect = 1U << 31;
inline constexpr std::uint32_t kLasting = ~0U << kLaunchShift;

inline constexpr std::uint32_t kSeveralBlocks = ~0U;

/// One access, in the terms of a cell.
struct Stamp {
  std::uint32_t bits = 0;  // The cell that lane 0 would leave in fresh memory.
  std::uint32_t block = 0;
  std::uint32_t conflicts = 0;  // With these bits, if another thread or block set them.
  bool needsWritten = false;
};

/// Stamps the runs of lanes whose cells are fresh or the thread's own, a vector at a time, and gives the lanes
/// that are left. The access is one granule wide. `owners` is null for shared memory.
LaneMask stampRuns(const Stamp& stamp, std::uint32_t* cells, std::uint32_t* owners, unsigned granuleShift,
                   const LaneOffsets& offsets, LaneMask lanes);

}  // namespace gridlens::cell
