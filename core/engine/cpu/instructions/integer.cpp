// Integer arithmetic (PTX ISA 9.7.1).

#include <algorithm>
#include <optional>

#include "core/engine/cpu/instructions/family.hpp"
#include "core/engine/cpu/instructions/integer_math.hpp"

namespace gridlens::cpu::instructions {
namespace {

std::int32_t saturated(std::int64_t value) { return static_cast<std::int32_t>(integerFormat(kS32).saturate(value)); }
std::int32_t saturatingAdd(std::int32_t a, std::int32_t b) { return saturated(std::int64_t{a} + b); }
std::int32_t saturatingSubtract(std::int32_t a, std::int32_t b) { return saturated(std::int64_t{a} - b); }

template <class T>
T negate(T a) {
  return wrappingSubtract(T{0}, a);
}

template <class T>
T absolute(T a) {
  return a > 0 ? a : negate(a);
}

// The manual leaves division by zero open. The code that ptxas emits answers with all ones, for div and for rem.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : static_cast<T>(a / b);
}

template <class T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
}

template <class T, bool kIsMaximum>
T extreme(T a, T b) {
  return kIsMaximum ? std::max(a, b) : std::min(a, b);
}

template <class T, bool kIsMaximum>
T rectifiedExtreme(T a, T b) {
  return std::max(extreme<T, kIsMaximum>(a, b), T{0});
}

template <class T>
T addDifference(T a, T b, T c) {
  return wrappingAdd(c, wrappingSubtract(std::max(a, b), std::min(a, b)));
}

template <class T, T (*operation)(T, T)>
std::uint32_t onHalves(std::uint32_t a, std::uint32_t b) {
  const auto half = [&](unsigned shift) -> std::uint32_t {
    return static_cast<std::uint16_t>(operation(static_cast<T>(a >> shift), static_cast<T>(b >> shift)));
  };
  return half(0) | half(16) << 16;
}

struct Product24 {
  IntegerFormat factor;
  std::uint8_t shift = 0;
};

std::uint32_t multiply24(Product24 options, std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(options.factor.extend(a) * options.factor.extend(b) >> options.shift);
}

struct DotProduct {
  IntegerFormat a;
  IntegerFormat b;
  std::uint8_t firstBitOfB = 0;
};

std::uint32_t dotProduct(DotProduct options, std::uint32_t a, std::uint32_t b, std::uint32_t sum) {
  for (unsigned term = 0; term < 32U / options.a.bits; ++term) {
    sum += options.a.extend(a >> term * options.a.bits) * options.b.extend(b >> (options.firstBitOfB + term * 8));
  }
  return sum;
}

bool takeSaturation(Decoder& decoder, Type type) { return type == kS32 && decoder.take("sat"); }

Handler additionHandler(Decoder& decoder, Type type) {
  if (takeSaturation(decoder, type)) return lanewise<saturatingAdd>;
  if (type.paired) return lanewise<onHalves<std::uint16_t, wrappingAdd>>;
  return forLane(decoder, type, []<class T>(T) { return lanewise<wrappingAdd<T>>; });
}

Handler subtractionHandler(Decoder& decoder, Type type) {
  if (takeSaturation(decoder, type)) return lanewise<saturatingSubtract>;
  if (type.paired) return lanewise<onHalves<std::uint16_t, wrappingSubtract>>;
  return forLane(decoder, type, []<class T>(T) { return lanewise<wrappingSubtract<T>>; });
}

template <bool kIsMaximum>
Handler extremeHandler(Decoder& decoder, Type type) {
  if (type.paired && !type.isSigned()) return lanewise<onHalves<std::uint16_t, extreme<std::uint16_t, kIsMaximum>>>;
  if (type.paired) {
    return decoder.take("relu") ? lanewise<onHalves<std::int16_t, rectifiedExtreme<std::int16_t, kIsMaximum>>>
                                : lanewise<onHalves<std::int16_t, extreme<std::int16_t, kIsMaximum>>>;
  }
  if (type == kS32 && decoder.take("relu")) return lanewise<rectifiedExtreme<std::int32_t, kIsMaximum>>;
  return forInteger(decoder, type, []<class T>(T) { return lanewise<extreme<T, kIsMaximum>>; });
}

template <Handler (*handlerFor)(Decoder&, Type)>
void decodeBinary(Decoder& decoder) {
  const Type type = decoder.takeType();
  emitUniform(decoder, handlerFor(decoder, type), type, 2);
}

/// Decodes an instruction whose operands all have its type. `choose` gives the handler for a C++ type.
template <class Choose>
void decodeUniform(Decoder& decoder, std::size_t sources, Choose choose) {
  const Type type = decoder.takeType();
  emitUniform(decoder, forInteger(decoder, type, choose), type, sources);
}

/// The multiplication in mul, mad, mul24 or mad24.
struct Product {
  Handler handler;
  Type factor;
  Type result;
  std::uint64_t immediate = 0;
};

Product takeProduct(Decoder& decoder) {
  const Type type = decoder.takeType();
  if (decoder.take("lo")) {
    return {forLane(decoder, type, []<class T>(T) { return lanewise<multiplyLow<T>>; }), type, type};
  }
  if (decoder.take("hi")) {
    return {forInteger(decoder, type, []<class T>(T) { return lanewise<multiplyHigh<T>>; }), type, type};
  }
  if (type.bits > 32 || !decoder.take("wide")) decoder.refuse("it needs .lo, .hi or, up to 32 bits, .wide");
  const Handler handler = forInteger(decoder, type, []<class T>(T) -> Handler {
    if constexpr (sizeof(T) <= 4) return lanewise<multiplyWide<T>>;
    return nullptr;
  });
  return {handler, type, {type.kind, static_cast<std::uint8_t>(2 * type.bits)}};
}

Product takeProduct24(Decoder& decoder) {
  const Type type = takeWordType(decoder);
  const auto half = decoder.takeOneOf({"lo", "hi"});
  if (!half) decoder.refuse("it needs .lo or .hi");
  const Product24 options{{24, type.isSigned()}, static_cast<std::uint8_t>(16 * *half)};
  return {lanewise<multiply24>, type, type, toImmediate(options)};
}

template <Product (*take)(Decoder&)>
void decodeMultiply(Decoder& decoder) {
  const Product product = take(decoder);
  emitOp(decoder, product.handler, {product.result, product.factor, product.factor}, product.immediate);
}

template <Product (*take)(Decoder&)>
void decodeMultiplyAdd(Decoder& decoder) {
  requireOperands(decoder, 4);
  const Product product = take(decoder);
  const Slot held = decoder.temporary(product.result);
  decoder.emit(product.handler, {held, decoder.source(1, product.factor), decoder.source(2, product.factor)},
               product.immediate);
  const Slot addend = decoder.source(3, product.result);
  decoder.emit(additionHandler(decoder, product.result), {decoder.result(0, product.result), held, addend});
}

template <void (*decodePlain)(Decoder&)>
void decodeUnlessCarrying(Decoder& decoder) {
  (decoder.instruction().has("cc") ? decodeCarryChain : decodePlain)(decoder);
}

template <std::uint8_t kBitsOfA>
void decodeDotProduct(Decoder& decoder) {
  DotProduct options;
  options.a = {kBitsOfA, takeWordType(decoder).isSigned()};
  options.b = {8, takeWordType(decoder).isSigned()};
  if (kBitsOfA == 16 && decoder.takeOneOf({"lo", "hi"}) == 1) options.firstBitOfB = 16;
  emitUniform(decoder, lanewise<dotProduct>, kU32, 3, toImmediate(options));
}

constexpr auto kIntegerRows = std::to_array<InstructionRow>({
    {"add", decodeUnlessCarrying<decodeBinary<additionHandler>>},
    {"sub", decodeUnlessCarrying<decodeBinary<subtractionHandler>>},
    {"mul", decodeMultiply<takeProduct>},
    {"mad", decodeUnlessCarrying<decodeMultiplyAdd<takeProduct>>},
    {"mul24", decodeMultiply<takeProduct24>},
    {"mad24", decodeMultiplyAdd<takeProduct24>},
    {"addc", decodeCarryChain},
    {"subc", decodeCarryChain},
    {"madc", decodeCarryChain},
    {"min", decodeBinary<extremeHandler<false>>},
    {"max", decodeBinary<extremeHandler<true>>},
    {"div", [](Decoder& d) { decodeUniform(d, 2, []<class T>(T) { return lanewise<quotient<T>>; }); }},
    {"rem", [](Decoder& d) { decodeUniform(d, 2, []<class T>(T) { return lanewise<remainder<T>>; }); }},
    {"abs", [](Decoder& d) { decodeUniform(d, 1, []<class T>(T) { return lanewise<absolute<T>>; }); }},
    {"neg", [](Decoder& d) { decodeUniform(d, 1, []<class T>(T) { return lanewise<negate<T>>; }); }},
    {"sad", [](Decoder& d) { decodeUniform(d, 3, []<class T>(T) { return lanewise<addDifference<T>>; }); }},
    {"dp4a", decodeDotProduct<8>},
    {"dp2a", decodeDotProduct<16>},
});

}  // namespace

Rows integerRows() { return kIntegerRows; }

}  // namespace gridlens::cpu::instructions
