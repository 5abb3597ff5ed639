// Floating-point arithmetic in single, double and half precision (PTX ISA 9.7.3 and 9.7.4).

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "core/engine/cpu/instructions/family.hpp"
#include "core/engine/cpu/instructions/float_format.hpp"

namespace gridlens::cpu::instructions {
namespace {

struct Options {
  FloatFormat format = FloatFormat::F32;
  Rounding rounding = Rounding::Nearest;
  bool isPaired = false;
  bool flushes = false;
  bool saturates = false;
  bool rectifies = false;
};

// The operations, each for any precision.

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kDivide = [](auto a, auto b) { return a / b; };
constexpr auto kMultiplyAdd = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
constexpr auto kReciprocal = [](auto a) { return 1 / a; };
constexpr auto kSquareRoot = [](auto a) { return std::sqrt(a); };
// The GPU computes these two by adding to zero, which leaves a NaN's sign alone.
constexpr auto kNegate = [](auto a) { return std::isnan(a) ? a : -a; };
constexpr auto kAbsolute = [](auto a) { return std::isnan(a) ? a : std::abs(a); };

template <bool kIsMaximum>
constexpr auto kExtreme = [](auto a, auto b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  const bool isLess = a == b ? std::signbit(a) : a < b;
  return isLess == kIsMaximum ? b : a;
};

template <auto operation>
constexpr auto kKeepingNaN = [](auto a, auto b) { return std::isunordered(a, b) ? a + b : operation(a, b); };

template <auto operation>
constexpr auto kOnMagnitudes = [](auto a, auto b) {
  const auto magnitude = operation(std::abs(a), std::abs(b));
  return std::signbit(a) == std::signbit(b) ? magnitude : -magnitude;
};

/// For halves, whose product is exact in a double. An inexact sum gets an odd last bit, so that rounding it again
/// gives what one rounding would.
constexpr auto kMultiplyAddToOdd = [](double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double partOfC = sum - product;
  const double error = (product - (sum - partOfC)) + (c - partOfC);
  if (!std::isfinite(sum) || error == 0 || std::bit_cast<std::uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(std::numeric_limits<double>::infinity(), error));
};

template <auto multiplyAdd, bool kNegatesProduct, bool kNegatesAddend>
constexpr auto kWithSigns =
    [](auto a, auto b, auto c) { return multiplyAdd(kNegatesProduct ? -a : a, b, kNegatesAddend ? -c : c); };

// The approximate instructions. The host's answers lie well inside the errors that the manual allows.

constexpr auto kSine = [](auto a) { return std::sin(a); };
constexpr auto kCosine = [](auto a) { return std::cos(a); };
constexpr auto kLogarithm = [](auto a) { return std::log2(a); };
constexpr auto kPower = [](auto a) { return std::exp2(a); };
constexpr auto kTanh = [](auto a) { return std::tanh(a); };
constexpr auto kReciprocalRoot = []<class T>(T a) { return static_cast<T>(1 / std::sqrt(double{a})); };

/// a * (1 / b), where the reciprocal of anything above 2^126 is zero.
constexpr auto kDivideQuickly = [](float a, float b) { return flushed(b) == 0 ? a / b : a * flushed(1 / b); };

/// rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write only the upper 32 bits.
template <auto operation>
double onUpperWord(double a) {
  constexpr std::uint64_t kUpperWord = ~lowBits(32);
  const double result =
      flushed(operation(flushed(std::bit_cast<double>(std::bit_cast<std::uint64_t>(a) & kUpperWord))));
  const std::uint64_t bits = std::isnan(result) ? lowBits(63) : std::bit_cast<std::uint64_t>(result);
  return std::bit_cast<double>(bits & kUpperWord);
}

template <class T>
T copySign(T sign, T magnitude) {
  constexpr T kMagnitude = ~T{0} >> 1;
  return (sign & ~kMagnitude) | (magnitude & kMagnitude);
}

// What each precision does around an operation.

template <auto operation, class... Floats>
float inSingle(Options options, Floats... sources) {
  const float result = options.flushes ? flushed(operation(flushed(sources)...)) : operation(sources...);
  return options.saturates ? clampedToUnit(result) : canonical(result);
}

/// Doubles hand on a source's NaN. A new one is negative, whatever the host would make.
template <auto operation, class... Doubles>
double inDouble(Doubles... sources) {
  const double result = operation(sources...);
  return std::isnan(result) && !(std::isnan(sources) || ...) ? std::bit_cast<double>(~lowBits(51)) : result;
}

double decodeHalf(Options options, std::uint32_t bits) {
  return decodeFloat(options.format, options.flushes ? flushed(options.format, bits) : bits);
}

std::uint32_t encodeHalf(Options options, double value) {
  if (options.saturates) value = clampedToUnit(value);
  if (options.rectifies) value = rectified(value);
  const std::uint64_t bits = encodeFloat(options.format, value);
  return options.flushes ? flushed(options.format, bits) : bits;
}

template <auto operation, class... Words>
std::uint32_t inHalves(Options options, Words... sources) {
  std::uint32_t result = 0;
  for (unsigned shift = 0; shift < (options.isPaired ? 32U : 16U); shift += 16) {
    result |= encodeHalf(options, operation(decodeHalf(options, sources >> shift)...)) << shift;
  }
  return result;
}

/// Runs a handler in the instruction's rounding mode. Its arithmetic cannot move out from between the two calls, since
/// it reads and writes memory that they might touch.
template <Handler handler>
void rounded(const Op& op, const Context& context, LaneMask lanes) {
  static constexpr std::array kHostModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const Rounding rounding = optionsOf<Options>(op).rounding;
  if (rounding != Rounding::Nearest) std::fesetround(kHostModes[static_cast<std::size_t>(rounding)]);
  handler(op, context, lanes);
  if (rounding != Rounding::Nearest) std::fesetround(FE_TONEAREST);
}

/// An operation's handler in each precision; null where it has none.
struct Handlers {
  std::size_t sources = 0;
  Handler onSingles = nullptr;
  Handler onDoubles = nullptr;
  Handler onHalves = nullptr;
};

enum Precisions : unsigned { kSingle = 1, kDouble = 2, kHalf = 4, kAll = 7 };

template <class T, std::size_t>
using Repeat = T;

template <auto operation, std::size_t kSources, unsigned kPrecisions = kAll>
constexpr Handlers handlersOf() {
  return []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    Handlers handlers{kSources};
    if constexpr ((kPrecisions & kSingle) != 0) {
      handlers.onSingles = rounded<lanewise<inSingle<operation, Repeat<float, kIndex>...>>>;
    }
    if constexpr ((kPrecisions & kDouble) != 0) {
      handlers.onDoubles = rounded<lanewise<inDouble<operation, Repeat<double, kIndex>...>>>;
    }
    if constexpr ((kPrecisions & kHalf) != 0) {
      handlers.onHalves = lanewise<inHalves<operation, Repeat<std::uint32_t, kIndex>...>>;
    }
    return handlers;
  }(std::make_index_sequence<kSources>());
}

Type takeFloatType(Decoder& decoder) {
  const Type type = decoder.takeType();
  if (!type.isFloat() || (type.paired && type.bits != 32)) decoder.refuse("it does not take this type");
  return type;
}

void decodeWith(Decoder& decoder, const Handlers& handlers) {
  const Type type = takeFloatType(decoder);
  const bool isHalf = type != kF32 && type != kF64;
  const Handler handler = isHalf ? handlers.onHalves : type == kF32 ? handlers.onSingles : handlers.onDoubles;
  if (!handler) decoder.refuse("it does not take this type");

  Options options{.format = floatFormat(type), .isPaired = type.paired};
  const auto rounding = isHalf ? decoder.takeOneOf({"rn"}) : decoder.takeOneOf({"rn", "rz", "rm", "rp"});
  options.rounding = static_cast<Rounding>(rounding.value_or(0));
  options.flushes = type != kF64 && decoder.take("ftz");
  options.saturates = type != kF64 && decoder.take("sat");
  options.rectifies = isHalf && decoder.take("relu");
  emitUniform(decoder, handler, type, handlers.sources, toImmediate(options));
}

template <auto operation, std::size_t kSources, unsigned kPrecisions = kAll>
void decodeExact(Decoder& decoder) {
  decodeWith(decoder, handlersOf<operation, kSources, kPrecisions>());
}

template <auto operation, unsigned kPrecisions>
void decodeApproximate(Decoder& decoder) {
  decoder.take("approx");
  decodeExact<operation, 1, kPrecisions>(decoder);
}

template <auto operation>
void decodeReciprocal(Decoder& decoder) {
  const ptx::Instruction& instruction = decoder.instruction();
  if (instruction.has("f64") && instruction.has("approx") && decoder.take("ftz")) {
    decoder.take("approx");
    emitUniform(decoder, lanewise<onUpperWord<operation>>, decoder.takeType(), 1);
  } else {
    decodeApproximate<operation, kSingle | kDouble>(decoder);
  }
}

template <bool kNegatesProduct, bool kNegatesAddend>
constexpr Handlers multiplyAddHandlers() {
  Handlers handlers = handlersOf<kWithSigns<kMultiplyAdd, kNegatesProduct, kNegatesAddend>, 3, kSingle | kDouble>();
  handlers.onHalves = handlersOf<kWithSigns<kMultiplyAddToOdd, kNegatesProduct, kNegatesAddend>, 3, kHalf>().onHalves;
  return handlers;
}

void decodeMultiplyAdd(Decoder& decoder) {
  const bool negatesAddend = decoder.take(kNegatedAddend);
  if (decoder.take(kNegatedProduct)) {
    decodeWith(decoder, negatesAddend ? multiplyAddHandlers<true, true>() : multiplyAddHandlers<true, false>());
  } else {
    decodeWith(decoder, negatesAddend ? multiplyAddHandlers<false, true>() : multiplyAddHandlers<false, false>());
  }
}

void decodeDivide(Decoder& decoder) {
  const bool isQuick = decoder.takeOneOf({"approx", "full"}) == 0;
  decodeWith(decoder, isQuick ? handlersOf<kDivideQuickly, 2, kSingle>() : handlersOf<kDivide, 2, kSingle | kDouble>());
}

template <auto operation, unsigned kPrecisions>
void decodeSignedExtreme(Decoder& decoder) {
  const bool xorsSigns = decoder.instruction().has("xorsign") && decoder.take("abs") && decoder.take("xorsign");
  decodeWith(decoder, xorsSigns ? handlersOf<kOnMagnitudes<operation>, 2, kSingle | kHalf>()
                                : handlersOf<operation, 2, kPrecisions>());
}

template <auto operation>
void decodeExtreme(Decoder& decoder) {
  if (decoder.take("NaN")) {
    decodeSignedExtreme<kKeepingNaN<operation>, kSingle | kHalf>(decoder);
  } else {
    decodeSignedExtreme<operation, kAll>(decoder);
  }
}

void decodeCopySign(Decoder& decoder) {
  const Type type = decoder.takeType();
  if (type != kF32 && type != kF64) decoder.refuse("it does not take this type");
  emitUniform(decoder, forLane(decoder, type, []<class T>(T) { return lanewise<copySign<T>>; }), type, 2);
}

constexpr auto kFloatingRows = std::to_array<InstructionRow>({
    {"add", decodeExact<kAdd, 2>},
    {"sub", decodeExact<kSubtract, 2>},
    {"mul", decodeExact<kMultiply, 2>},
    {"fma", decodeMultiplyAdd},
    {"mad", decodeMultiplyAdd},
    {kFusedAway, [](Decoder&) {}},
    {"div", decodeDivide},
    {"abs", decodeExact<kAbsolute, 1>},
    {"neg", decodeExact<kNegate, 1>},
    {"min", decodeExtreme<kExtreme<false>>},
    {"max", decodeExtreme<kExtreme<true>>},
    {"copysign", decodeCopySign},
    {"rcp", decodeReciprocal<kReciprocal>},
    {"rsqrt", decodeReciprocal<kReciprocalRoot>},
    {"sqrt", decodeApproximate<kSquareRoot, kSingle | kDouble>},
    {"sin", decodeApproximate<kSine, kSingle>},
    {"cos", decodeApproximate<kCosine, kSingle>},
    {"lg2", decodeApproximate<kLogarithm, kSingle>},
    {"ex2", decodeApproximate<kPower, kSingle | kHalf>},
    {"tanh", decodeApproximate<kTanh, kSingle | kHalf>},
});

}  // namespace

Rows floatRows() { return kFloatingRows; }

}  // namespace gridlens::cpu::instructions
