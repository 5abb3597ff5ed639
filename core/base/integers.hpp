#pragma once

#include <cstdint>

namespace gridlens {

/// Rounds down, so that the byte before an array lies in element -1. `divisor` is positive.
constexpr std::int64_t floorDivide(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

constexpr std::uint64_t alignedUp(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace gridlens
