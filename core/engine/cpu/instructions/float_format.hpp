#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/ptx/module.hpp"

namespace gridlens::cpu::instructions {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up, NearestAway };
enum class FloatFormat : std::uint8_t { F16, BF16, F32, F64, TF32, E4M3, E5M2 };

/// The format of a floating-point type, or of each half of a pair.
FloatFormat floatFormat(ptx::Type type);

/// The value of a bit pattern, exactly. Bits above the format's own are ignored.
double decodeFloat(FloatFormat format, std::uint64_t bits);

/// Rounds once. NaN becomes the GPU's own, with every bit set but the sign. With `staysFinite`, whatever is too large
/// for the format, infinity included, becomes its largest number.
std::uint64_t encodeFloat(FloatFormat format, double value, Rounding rounding = Rounding::Nearest,
                          bool staysFinite = false);
std::uint64_t encodeInteger(FloatFormat format, bool isNegative, std::uint64_t magnitude, Rounding rounding);

/// What .ftz does to a bit pattern: a subnormal number becomes a zero of its sign.
std::uint64_t flushed(FloatFormat format, std::uint64_t bits);

template <class T>
T flushed(T value) {
  return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

/// What .sat does: NaN becomes zero.
template <class T>
T clampedToUnit(T value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

/// What .relu does: NaN stays.
inline double rectified(double value) { return value <= 0 ? 0 : value; }

/// Every single-precision instruction that computes a NaN gives this one.
inline float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7FFFFFFFU) : value; }

}  // namespace gridlens::cpu::instructions
