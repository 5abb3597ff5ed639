// cvt and cvt.pack (PTX ISA 9.7.9).

#include <cmath>
#include <optional>
#include <vector>

#include "core/engine/cpu/instructions/family.hpp"
#include "core/engine/cpu/instructions/float_format.hpp"

namespace gridlens::cpu::instructions {
namespace {

/// One of the two types that a cvt names.
struct Side {
  Type storage;
  std::optional<FloatFormat> format;  // Empty for an integer.
  bool isPaired = false;

  std::uint8_t elementBits() const { return isPaired ? storage.bits / 2 : storage.bits; }
};

struct IntegerToInteger {
  IntegerFormat to;
  IntegerFormat from;
  bool saturates = false;
};

std::uint64_t convertInteger(IntegerToInteger options, std::uint64_t bits) {
  const std::int64_t value = options.from.extend(bits);
  if (!options.saturates) return options.to.extend(value);
  return options.from.isSigned ? options.to.saturate(value)
                               : std::min(static_cast<std::uint64_t>(value), options.to.highest());
}

struct IntegerToFloat {
  FloatFormat to = FloatFormat::F32;
  IntegerFormat from;
  Rounding rounding = Rounding::Nearest;
  bool saturates = false;
};

std::uint64_t convertToFloat(IntegerToFloat options, std::uint64_t bits) {
  std::uint64_t magnitude = options.from.extend(bits);
  const bool isNegative = options.from.isSigned && magnitude >> 63 != 0;
  if (isNegative) magnitude = 0 - magnitude;
  if (options.saturates) return encodeFloat(options.to, isNegative || magnitude == 0 ? 0 : 1);
  return encodeInteger(options.to, isNegative, magnitude, options.rounding);
}

double roundToWhole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    default: return std::rint(value);
  }
}

/// .ftz concerns single precision alone.
std::uint64_t flushedSingle(FloatFormat format, std::uint64_t bits, bool flushes) {
  return flushes && format == FloatFormat::F32 ? flushed(format, bits) : bits;
}

struct FloatToInteger {
  IntegerFormat to;
  FloatFormat from = FloatFormat::F32;
  Rounding rounding = Rounding::Zero;
  bool flushes = false;
};

std::uint64_t convertToInteger(FloatToInteger options, std::uint64_t bits) {
  const IntegerFormat to = options.to;
  const double value = decodeFloat(options.from, flushedSingle(options.from, bits, options.flushes));
  if (std::isnan(value)) {
    return options.from == FloatFormat::F64 || to.bits == 64 ? to.extend(std::uint64_t{1} << (to.bits - 1)) : 0;
  }
  const double whole = roundToWhole(value, options.rounding);
  if (whole <= static_cast<double>(to.lowest())) return to.lowest();
  if (whole >= static_cast<double>(to.highest())) return to.highest();
  return whole < 0 ? static_cast<std::int64_t>(whole) : static_cast<std::uint64_t>(whole);
}

struct FloatToFloat {
  FloatFormat to = FloatFormat::F32;
  FloatFormat from = FloatFormat::F32;
  Rounding rounding = Rounding::Nearest;
  std::uint8_t toBits = 0;  // Of each half of a pair.
  std::uint8_t fromBits = 0;
  bool roundsToWhole : 1 = false;
  bool flushes : 1 = false;
  bool saturates : 1 = false;
  bool rectifies : 1 = false;
  bool staysFinite : 1 = false;
};

/// The manual leaves a NaN's payload open. These follow the code that ptxas emits and the constants that it folds.
std::uint64_t convertNaN(FloatToFloat options, std::uint64_t bits) {
  using enum FloatFormat;
  const double nan = decodeFloat(options.from, bits);
  if (options.to == F64 && options.from != F64) return std::bit_cast<std::uint64_t>(double{canonical(nan)});
  if (options.to == F32 && options.from == F64) return std::bit_cast<std::uint32_t>(static_cast<float>(nan));
  if (options.to == F32 && options.from == BF16) return bits << 16;
  if (options.rounding == Rounding::NearestAway) return bits & ~lowBits(13);
  return encodeFloat(options.to, nan);
}

std::uint64_t convertFloat(FloatToFloat options, std::uint64_t bits) {
  double value = decodeFloat(options.from, flushedSingle(options.from, bits, options.flushes));
  if (std::isnan(value) && !options.saturates) return convertNaN(options, bits);
  if (options.roundsToWhole) value = roundToWhole(value, options.rounding);
  if (options.saturates) value = clampedToUnit(value);
  if (options.rectifies) value = rectified(value);
  return flushedSingle(options.to, encodeFloat(options.to, value, options.rounding, options.staysFinite),
                       options.flushes);
}

std::uint32_t convertTwo(FloatToFloat options, std::uint32_t upper, std::uint32_t lower) {
  return convertFloat(options, upper) << options.toBits | convertFloat(options, lower);
}

std::uint32_t convertPair(FloatToFloat options, std::uint32_t pair) {
  return convertTwo(options, pair >> options.fromBits, pair);
}

std::uint32_t packSaturated(IntegerFormat to, std::int32_t upper, std::int32_t lower, std::uint32_t rest) {
  const auto field = [&](std::int32_t value) { return to.saturate(value) & lowBits(to.bits); };
  return (std::uint64_t{rest} << to.bits | field(upper)) << to.bits | field(lower);
}

template <class Options, std::uint64_t (*convert)(Options, std::uint64_t), class To, class From>
To betweenLanes(Options options, From bits) {
  return static_cast<To>(convert(options, bits));
}

template <class Options, std::uint64_t (*convert)(Options, std::uint64_t)>
void emitConversion(Decoder& decoder, const Side& to, const Side& from, Options options) {
  const Handler handler = forLane(decoder, to.storage, [&]<class To>(To) {
    return forLane(decoder, from.storage,
                   []<class From>(From) { return lanewise<betweenLanes<Options, convert, To, From>>; });
  });
  emitOp(decoder, handler, {to.storage, from.storage}, toImmediate(options));
}

template <class To, class From>
To castOnHost(From value) {
  return static_cast<To>(value);
}

/// The host's own conversion to float or double, which rounds to nearest.
Handler hostConversion(const Decoder& decoder, Type to, Type from) {
  const auto choose = [&]<class From>(From) {
    return to == kF32 ? lanewise<castOnHost<float, From>> : lanewise<castOnHost<double, From>>;
  };
  if (from.isFloat()) return from == kF32 ? choose(float{}) : choose(double{});
  return forInteger(decoder, from, choose);
}

std::optional<Side> sideNamed(std::string_view name) {
  if (name == "tf32") return Side{kU32, FloatFormat::TF32};
  if (name == "e4m3x2") return Side{kU16, FloatFormat::E4M3, true};
  if (name == "e5m2x2") return Side{kU16, FloatFormat::E5M2, true};
  const auto type = ptx::typeNamed(name);
  if (!type) return std::nullopt;
  return Side{*type, type->isFloat() ? std::optional(floatFormat(*type)) : std::nullopt, type->paired};
}

std::vector<Side> takeSides(Decoder& decoder) {
  std::vector<Side> sides;
  for (const std::string& modifier : decoder.instruction().modifiers) {
    if (const auto side = sideNamed(modifier); side && decoder.take(modifier)) sides.push_back(*side);
  }
  if (sides.size() != 2) decoder.refuse("it needs two types of sm_90 or earlier");
  return sides;
}

std::optional<Rounding> asRounding(std::optional<std::size_t> position) {
  return position ? std::optional(static_cast<Rounding>(*position)) : std::nullopt;
}

void decodeFloatToFloat(Decoder& decoder, const Side& to, const Side& from, FloatToFloat options) {
  options.to = *to.format;
  options.from = *from.format;
  options.toBits = to.elementBits();
  options.fromBits = from.elementBits();
  options.rectifies = decoder.take("relu");
  options.staysFinite = decoder.take("satfinite");
  if (!to.isPaired && !from.isPaired) {
    emitConversion<FloatToFloat, convertFloat>(decoder, to, from, options);
  } else if (to.isPaired && from.isPaired) {
    emitOp(decoder, lanewise<convertPair>, {to.storage, from.storage}, toImmediate(options));
  } else if (from.storage == kF32) {
    emitOp(decoder, lanewise<convertTwo>, {to.storage, kF32, kF32}, toImmediate(options));
  } else {
    decoder.refuse("it cannot convert between these types");
  }
}

void decodePack(Decoder& decoder) {
  const auto choice = decoder.takeOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (!choice || !decoder.take("sat") || !decoder.take("s32")) decoder.refuse("it packs from .s32, with .sat");
  const IntegerFormat to{static_cast<std::uint8_t>(2 << *choice / 2), *choice % 2 == 1};
  const bool hasRest = decoder.take("b32");
  requireOperands(decoder, hasRest ? 4 : 3);
  const Slot rest = hasRest ? decoder.source(3, kU32) : decoder.constant(0, kU32);
  decoder.emit(lanewise<packSaturated>,
               {decoder.result(0, kU32), decoder.source(1, kS32), decoder.source(2, kS32), rest}, toImmediate(to));
}

void decodeConversion(Decoder& decoder) {
  if (decoder.take("pack")) {
    decodePack(decoder);
    return;
  }
  const std::vector<Side> sides = takeSides(decoder);
  const Side& to = sides[0];
  const Side& from = sides[1];
  if ((to.isPaired || from.isPaired) && !(to.format && from.format)) decoder.refuse("only floats convert in pairs");
  const auto toWhole = from.format ? asRounding(decoder.takeOneOf({"rni", "rzi", "rmi", "rpi"})) : std::nullopt;
  const auto toFloat = to.format ? asRounding(decoder.takeOneOf({"rn", "rz", "rm", "rp", "rna"})) : std::nullopt;
  const Rounding rounding = toWhole.value_or(toFloat.value_or(Rounding::Nearest));
  const bool flushes = decoder.take("ftz");
  const bool saturates = decoder.take("sat");

  const auto isNative = [](const Side& side) { return side.storage == kF32 || side.storage == kF64; };
  const bool isPlain = !toWhole && rounding == Rounding::Nearest && !flushes && !saturates;
  if (isPlain && isNative(to) && (isNative(from) || (!from.format && from.storage.bits >= 16))) {
    emitOp(decoder, hostConversion(decoder, to.storage, from.storage), {to.storage, from.storage});
  } else if (to.format && from.format) {
    decodeFloatToFloat(
        decoder, to, from,
        {.rounding = rounding, .roundsToWhole = toWhole.has_value(), .flushes = flushes, .saturates = saturates});
  } else if (to.format) {
    emitConversion<IntegerToFloat, convertToFloat>(decoder, to, from,
                                                   {*to.format, integerFormat(from.storage), rounding, saturates});
  } else if (from.format) {
    if (!toWhole) decoder.refuse("it needs .rni, .rzi, .rmi or .rpi");
    emitConversion<FloatToInteger, convertToInteger>(decoder, to, from,
                                                     {integerFormat(to.storage), *from.format, rounding, flushes});
  } else {
    emitConversion<IntegerToInteger, convertInteger>(
        decoder, to, from, {integerFormat(to.storage), integerFormat(from.storage), saturates});
  }
}

constexpr auto kConversionRows = std::to_array<InstructionRow>({{"cvt", decodeConversion}});

}  // namespace

Rows conversionRows() { return kConversionRows; }

}  // namespace gridlens::cpu::instructions
