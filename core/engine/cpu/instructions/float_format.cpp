#include "core/engine/cpu/instructions/float_format.hpp"

#include <algorithm>
#include <array>

#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu::instructions {
namespace {

struct Layout {
  int exponentBits;
  int fractionBits;
  int padding = 0;          // Zeros below the fraction.
  bool hasInfinity = true;  // If not, the top exponent holds numbers too, and only all ones is NaN.

  int lowestExponent() const { return 2 - (1 << (exponentBits - 1)); }
  std::uint64_t sign() const { return std::uint64_t{1} << (exponentBits + fractionBits); }
  std::uint64_t nan() const { return sign() - 1; }
  std::uint64_t infinity() const { return hasInfinity ? lowBits(exponentBits) << fractionBits : nan(); }
};

const Layout& layoutOf(FloatFormat format) {
  static constexpr auto kLayouts =
      std::to_array<Layout>({{5, 10}, {8, 7}, {8, 23}, {11, 52}, {8, 10, 13}, {4, 3, 0, false}, {5, 2}});
  return kLayouts[static_cast<std::size_t>(format)];
}

bool leadsAwayFromZero(Rounding rounding, bool isNegative) {
  return rounding == (isNegative ? Rounding::Down : Rounding::Up);
}

bool isToNearest(Rounding rounding) { return rounding == Rounding::Nearest || rounding == Rounding::NearestAway; }

std::uint64_t shiftRounded(std::uint64_t magnitude, int dropped, Rounding rounding, bool isNegative) {
  if (dropped <= 0) return magnitude << -dropped;
  // The kept bits end up above the binary point and the dropped ones below it, where a lone 1 stands for anything tiny.
  const __uint128_t scaled = dropped > 64 ? 1 : __uint128_t{magnitude} << (64 - dropped);
  const auto kept = static_cast<std::uint64_t>(scaled >> 64);
  const auto rest = static_cast<std::uint64_t>(scaled);
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  const bool breaksTieAway = rounding == Rounding::NearestAway || kept % 2 == 1;
  const bool goesUp = isToNearest(rounding) ? rest > kHalf || (rest == kHalf && breaksTieAway)
                                            : rest != 0 && leadsAwayFromZero(rounding, isNegative);
  return kept + (goesUp ? 1 : 0);
}

std::uint64_t withSign(const Layout& layout, bool isNegative, std::uint64_t bits) {
  return (isNegative ? layout.sign() | bits : bits) << layout.padding;
}

/// Encodes magnitude * 2^exponent.
std::uint64_t encode(const Layout& layout, bool isNegative, std::uint64_t magnitude, int exponent, Rounding rounding,
                     bool staysFinite) {
  if (magnitude == 0) return withSign(layout, isNegative, 0);
  const int top = std::max(exponent + 63 - std::countl_zero(magnitude), layout.lowestExponent());
  // The leading 1 adds to the exponent's field, and so does a carry out of the fraction.
  std::uint64_t bits = (static_cast<std::uint64_t>(top - layout.lowestExponent()) << layout.fractionBits) +
                       shiftRounded(magnitude, top - layout.fractionBits - exponent, rounding, isNegative);
  if (bits >= layout.infinity()) {
    const bool overflows = !staysFinite && (isToNearest(rounding) || leadsAwayFromZero(rounding, isNegative));
    bits = layout.infinity() - (overflows ? 0 : 1);
  }
  return withSign(layout, isNegative, bits);
}

double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52); }

}  // namespace

FloatFormat floatFormat(ptx::Type type) {
  if (type.kind == ptx::Type::Kind::BFloat) return FloatFormat::BF16;
  if (type.bits == 16 || type.paired) return FloatFormat::F16;
  return type.bits == 32 ? FloatFormat::F32 : FloatFormat::F64;
}

double decodeFloat(FloatFormat format, std::uint64_t bits) {
  if (format == FloatFormat::F64) return std::bit_cast<double>(bits);
  if (format == FloatFormat::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const Layout& layout = layoutOf(format);
  bits >>= layout.padding;
  const double sign = bits & layout.sign() ? -1 : 1;
  bits &= layout.nan();
  if (bits > layout.infinity() || bits == layout.nan()) return std::numeric_limits<double>::quiet_NaN();
  if (bits == layout.infinity()) return sign * std::numeric_limits<double>::infinity();
  const int binade = std::max(static_cast<int>(bits >> layout.fractionBits) - 1, 0);
  const auto magnitude = static_cast<double>(bits - (static_cast<std::uint64_t>(binade) << layout.fractionBits));
  return sign * magnitude * powerOfTwo(layout.lowestExponent() + binade - layout.fractionBits);
}

std::uint64_t encodeFloat(FloatFormat format, double value, Rounding rounding, bool staysFinite) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (format == FloatFormat::F64) return bits;
  const Layout& layout = layoutOf(format);
  const bool isNegative = std::signbit(value);
  if (std::isnan(value)) return withSign(layout, false, layout.nan());
  if (std::isinf(value)) return withSign(layout, isNegative, layout.infinity() - (staysFinite ? 1 : 0));
  const auto field = static_cast<int>(bits >> 52 & 0x7FF);
  const std::uint64_t magnitude = (bits & lowBits(52)) | (field == 0 ? 0 : std::uint64_t{1} << 52);
  return encode(layout, isNegative, magnitude, std::max(field, 1) - 1075, rounding, staysFinite);
}

std::uint64_t encodeInteger(FloatFormat format, bool isNegative, std::uint64_t magnitude, Rounding rounding) {
  return encode(layoutOf(format), isNegative, magnitude, 0, rounding, false);
}

std::uint64_t flushed(FloatFormat format, std::uint64_t bits) {
  const Layout& layout = layoutOf(format);
  const bool isSubnormal = (bits >> layout.padding & layout.nan()) >> layout.fractionBits == 0;
  return isSubnormal ? bits & layout.sign() << layout.padding : bits;
}

}  // namespace gridlens::cpu::instructions
