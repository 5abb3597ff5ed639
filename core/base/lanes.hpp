#pragma once

#include <bit>
#include <cstdint>

namespace gridlens {

inline constexpr unsigned kWarpSize = 32;

/// One bit for each lane of a warp.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(unsigned lane) { return LaneMask{1} << lane; }
constexpr LaneMask laneRange(unsigned first, unsigned count) { return kAllLanes >> (kWarpSize - count) << first; }
constexpr unsigned firstLane(LaneMask lanes) { return std::countr_zero(lanes); }

/// The lanes of a mask in rising order: `for (unsigned lane : EachLane{mask})`.
struct EachLane {
  LaneMask rest;

  constexpr EachLane begin() const { return *this; }
  static constexpr EachLane end() { return {0}; }
  constexpr unsigned operator*() const { return firstLane(rest); }
  constexpr void operator++() { rest &= rest - 1; }
  constexpr bool operator==(const EachLane&) const = default;
};

}  // namespace gridlens
