#pragma once

#include <cstdint>
#include <type_traits>

#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu::instructions {

/// An integer twice as wide as T, with its signedness.
template <class T>
using Wide = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 2, std::int32_t, std::conditional_t<sizeof(T) == 4, std::int64_t, __int128_t>>,
    std::conditional_t<sizeof(T) == 2, std::uint32_t, std::conditional_t<sizeof(T) == 4, std::uint64_t, __uint128_t>>>;

/// Computes in unsigned arithmetic, where overflow is defined.
template <class T>
T wrappingAdd(T a, T b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

template <class T>
T wrappingSubtract(T a, T b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

template <class T>
T multiplyLow(T a, T b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

template <class T>
Wide<T> multiplyWide(T a, T b) {
  return Wide<T>{a} * Wide<T>{b};
}

template <class T>
T multiplyHigh(T a, T b) {
  return static_cast<T>(multiplyWide(a, b) >> kBitsOf<T>);
}

}  // namespace gridlens::cpu::instructions
