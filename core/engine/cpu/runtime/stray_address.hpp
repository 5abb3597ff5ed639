#pragma once

#include "core/engine/cpu/addresses.hpp"

namespace gridlens::cpu {

/// Whether the address has address::kStrayMark. Negative numbers have that bit too, but come from a null pointer.
constexpr bool isMarkedStray(std::uint64_t pointer) {
  return address::zoneOf(pointer ^ address::kStrayMark) < address::kEnd - 1;
}

}  // namespace gridlens::cpu
