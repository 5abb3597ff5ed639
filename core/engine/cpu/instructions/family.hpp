#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "core/engine/cpu/instructions/lanewise.hpp"
#include "core/engine/cpu/instructions/table.hpp"

/// What the families of instructions have in common.
namespace gridlens::cpu::instructions {

using ptx::Type;
using Rows = std::span<const InstructionRow>;

Rows moveRows();
Rows integerRows();
Rows bitRows();
Rows comparisonRows();
Rows floatRows();
Rows conversionRows();
Rows videoRows();

/// add, sub and mad on a carry chain: with .cc, or as addc, subc and madc.
void decodeCarryChain(Decoder& decoder);

inline constexpr Type kPredicate{Type::Kind::Predicate, 1};
inline constexpr Type kU16{Type::Kind::Unsigned, 16};
inline constexpr Type kU32{Type::Kind::Unsigned, 32};
inline constexpr Type kS32{Type::Kind::Signed, 32};
inline constexpr Type kF32{Type::Kind::Float, 32};
inline constexpr Type kF64{Type::Kind::Float, 64};

constexpr bool isPredicate(Type type) { return type.kind == Type::Kind::Predicate; }

void requireOperands(const Decoder& decoder, std::size_t count);
/// Takes the type, which must be an integer of 32 bits.
Type takeWordType(Decoder& decoder);
/// Takes .clamp or .wrap, and says whether it was .clamp.
bool takeClamp(Decoder& decoder);

/// Emits one op whose result and sources are the instruction's operands, with these types.
void emitOp(Decoder& decoder, Handler handler, std::span<const Type> types, std::uint64_t immediate = 0);
void emitOp(Decoder& decoder, Handler handler, std::initializer_list<Type> types, std::uint64_t immediate = 0);
/// The same, where the result and all `sources` have one type.
void emitUniform(Decoder& decoder, Handler handler, Type type, std::size_t sources, std::uint64_t immediate = 0);

/// Copies a value of this type.
Handler copyHandler(const Decoder& decoder, Type type);

/// Calls `choose` with a zero of the C++ type that matches an integer type of 16, 32 or 64 bits.
template <class Choose>
Handler forInteger(const Decoder& decoder, Type type, Choose choose) {
  if (!type.isFloat() && !type.paired) {
    if (type.bits == 16) return type.isSigned() ? choose(std::int16_t{}) : choose(std::uint16_t{});
    if (type.bits == 32) return type.isSigned() ? choose(std::int32_t{}) : choose(std::uint32_t{});
    if (type.bits == 64) return type.isSigned() ? choose(std::int64_t{}) : choose(std::uint64_t{});
  }
  decoder.refuse("it does not take this type");
}

/// The same for an operation whose low bits depend on its sources' low bits alone, so that only the lane's size
/// matters.
template <class Choose>
Handler forLane(const Decoder& decoder, Type type, Choose choose) {
  if (isPredicate(type) || type.bits > 64) decoder.refuse("it does not take this type");
  return type.bits == 64 ? choose(std::uint64_t{}) : choose(std::uint32_t{});
}

template <class T>
inline constexpr unsigned kBitsOf = 8 * sizeof(T);

constexpr std::uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// An integer type that is known only at run time.
struct IntegerFormat {
  std::uint8_t bits = 32;
  bool isSigned = false;

  constexpr std::int64_t lowest() const { return isSigned ? static_cast<std::int64_t>(~highest()) : 0; }
  constexpr std::uint64_t highest() const { return lowBits(bits - (isSigned ? 1 : 0)); }
  /// The low bits of `value`, extended by sign or by zeros.
  constexpr std::int64_t extend(std::uint64_t value) const {
    const unsigned spare = 64 - bits;
    return isSigned ? static_cast<std::int64_t>(value << spare) >> spare
                    : static_cast<std::int64_t>(value & lowBits(bits));
  }
  constexpr std::int64_t saturate(std::int64_t value) const {
    if (value < 0) return std::max(value, lowest());
    return static_cast<std::int64_t>(std::min(static_cast<std::uint64_t>(value), highest()));
  }
};

constexpr IntegerFormat integerFormat(Type type) { return {type.bits, type.kind == Type::Kind::Signed}; }

}  // namespace gridlens::cpu::instructions
