// Logic, shifts and bit fields (PTX ISA 9.7.8, the end of 9.7.1, and prmt).

#include <algorithm>
#include <bit>

#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu::instructions {
namespace {

using Word = std::uint32_t;
constexpr Word kNotFound = ~Word{0};

template <class T>
T bitAnd(T a, T b) {
  return a & b;
}

template <class T>
T bitOr(T a, T b) {
  return a | b;
}

template <class T>
T bitXor(T a, T b) {
  return a ^ b;
}

template <class T>
T bitNot(T a) {
  return ~a;
}

template <class T>
T logicalNot(T a) {
  return a == 0 ? 1 : 0;
}

template <LaneMask (*operation)(LaneMask, LaneMask)>
void combinePredicates(const Op& op, const Context& context, LaneMask lanes) {
  const LaneMask result = operation(*context.at<LaneMask>(op.slots[1]), *context.at<LaneMask>(op.slots[2]));
  writePredicate(context, op.slots[0], result, lanes);
}

void invertPredicate(const Op& op, const Context& context, LaneMask lanes) {
  writePredicate(context, op.slots[0], ~*context.at<LaneMask>(op.slots[1]), lanes);
}

struct TruthTable {
  std::uint8_t rows = 0;
};

Word lookUp(TruthTable table, Word a, Word b, Word c) {
  Word result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if (table.rows >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

bool isNonzeroAnd(Word value, bool other) { return value != 0 && other; }
bool isNonzeroOr(Word value, bool other) { return value != 0 || other; }

template <class T>
T shiftLeft(T a, Word count) {
  return count >= kBitsOf<T> ? T{0} : static_cast<T>(static_cast<std::uint64_t>(a) << count);
}

template <class T>
T shiftRight(T a, Word count) {
  if (std::is_unsigned_v<T> && count >= kBitsOf<T>) return 0;
  return static_cast<T>(a >> std::min(count, kBitsOf<T> - 1));
}

/// How a count of 32 or more is taken.
struct CountMode {
  bool clamps = false;

  Word operator()(Word count) const { return clamps ? std::min(count, 32U) : count % 32; }
};

std::uint64_t joined(Word low, Word high) { return std::uint64_t{high} << 32 | low; }
Word funnelLeft(CountMode mode, Word low, Word high, Word count) { return joined(low, high) << mode(count) >> 32; }
Word funnelRight(CountMode mode, Word low, Word high, Word count) { return joined(low, high) >> mode(count); }
Word bitMask(CountMode mode, Word position, Word width) { return lowBits(mode(width)) << mode(position); }

template <bool kIsSigned>
Word extendField(CountMode mode, Word a, Word width) {
  const auto bits = static_cast<std::uint8_t>(mode(width));
  return bits == 0 ? 0 : IntegerFormat{bits, kIsSigned}.extend(a);
}

template <class T>
Word countOnes(T a) {
  return std::popcount(a);
}

template <class T>
Word countLeadingZeros(T a) {
  return std::countl_zero(a);
}

template <class T>
T reverseBits(T a) {
  T mask = ~T{0};
  for (unsigned width = kBitsOf<T> / 2; width > 0; width /= 2) {
    mask ^= mask << width;
    a = (a >> width & mask) | (a << width & ~mask);
  }
  return a;
}

/// The highest bit that differs from the sign.
template <class T, bool kAsShift>
Word findTopBit(T a) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
  if (bits == 0) return kNotFound;
  const Word zeros = std::countl_zero(bits);
  return kAsShift ? zeros : kBitsOf<T> - 1 - zeros;
}

Word findNthSetBit(Word mask, Word base, std::int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : kNotFound;
  const std::int32_t step = offset > 0 ? 1 : -1;
  for (Word position = base; position < 32; position += step) {
    if (mask >> position & 1) offset -= step;
    if (offset == 0) return position;
  }
  return kNotFound;
}

/// Of a field's position or length only 8 bits count. For 64-bit values ptxas takes all, whatever the manual says.
template <class T>
Word fieldCount(Word count) {
  return sizeof(T) == 8 ? count : count & 0xFF;
}

template <class T>
T extractField(T a, Word position, Word length) {
  const auto bits = static_cast<std::uint8_t>(std::min(fieldCount<T>(length), kBitsOf<T>));
  if (bits == 0) return 0;
  return static_cast<T>(IntegerFormat{bits, std::is_signed_v<T>}.extend(shiftRight(a, fieldCount<T>(position))));
}

template <class T>
T insertField(T field, T into, Word position, Word length) {
  const T mask = shiftLeft(static_cast<T>(lowBits(fieldCount<T>(length))), fieldCount<T>(position));
  return (into & ~mask) | (shiftLeft(field, fieldCount<T>(position)) & mask);
}

Word permuteBytes(Word a, Word b, Word selectors) {
  Word result = 0;
  for (unsigned position = 0; position < 32; position += 8, selectors >>= 4) {
    const Word byte = joined(a, b) >> 8 * (selectors & 7) & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << position;
  }
  return result;
}

/// The selectors that each of the four values of c stands for.
struct PermuteMode {
  std::array<std::uint16_t, 4> selectors{};
};

Word permuteByMode(PermuteMode mode, Word a, Word b, Word c) { return permuteBytes(a, b, mode.selectors[c % 4]); }

template <class Choose>
void decodeLogic(Decoder& decoder, std::size_t sources, Handler onPredicates, Choose choose) {
  const Type type = decoder.takeType();
  emitUniform(decoder, isPredicate(type) ? onPredicates : forLane(decoder, type, choose), type, sources);
}

template <auto onWords, auto onDoubleWords>
void decodeBinaryLogic(Decoder& decoder) {
  decodeLogic(decoder, 2, combinePredicates<onWords>,
              []<class T>(T) { return sizeof(T) == 4 ? lanewise<onWords> : lanewise<onDoubleWords>; });
}

void decodeNot(Decoder& decoder) {
  decodeLogic(decoder, 1, invertPredicate, []<class T>(T) { return lanewise<bitNot<T>>; });
}

void decodeLogicalNot(Decoder& decoder) {
  const Type type = decoder.takeType();
  emitUniform(decoder, forInteger(decoder, type, []<class T>(T) { return lanewise<logicalNot<T>>; }), type, 1);
}

void decodeLookUp(Decoder& decoder) {
  const Type type = takeWordType(decoder);
  const auto combination = decoder.takeOneOf({"and", "or"});
  requireOperands(decoder, combination ? 6 : 5);
  if (decoder.operand(4).kind != ptx::Operand::Kind::Integer) decoder.refuse("its table must be a constant");
  const auto& pair = decoder.operand(0).items;
  if (combination && pair.size() != 2) decoder.refuse("it needs the results d|p");

  const Slot result = decoder.result(combination ? pair[0] : decoder.operand(0), type);
  decoder.emit(lanewise<lookUp>, {result, decoder.source(1, type), decoder.source(2, type), decoder.source(3, type)},
               toImmediate(TruthTable{static_cast<std::uint8_t>(decoder.operand(4).bits)}));
  if (!combination) return;
  const Slot other = decoder.source(5, kPredicate);
  decoder.emit(combination == 0 ? lanewise<isNonzeroAnd> : lanewise<isNonzeroOr>,
               {decoder.result(pair[1], kPredicate), result, other});
}

template <class Choose>
void decodeShift(Decoder& decoder, Choose choose) {
  const Type type = decoder.takeType();
  emitOp(decoder, forInteger(decoder, type, choose), {type, type, kU32});
}

void decodeFunnelShift(Decoder& decoder) {
  const auto direction = decoder.takeOneOf({"l", "r"});
  if (!direction) decoder.refuse("it needs .l or .r");
  emitUniform(decoder, direction == 0 ? lanewise<funnelLeft> : lanewise<funnelRight>, takeWordType(decoder), 3,
              toImmediate(CountMode{takeClamp(decoder)}));
}

void decodeBitMask(Decoder& decoder) {
  emitUniform(decoder, lanewise<bitMask>, takeWordType(decoder), 2, toImmediate(CountMode{takeClamp(decoder)}));
}

void decodeExtendField(Decoder& decoder) {
  const Type type = takeWordType(decoder);
  emitUniform(decoder, type.isSigned() ? lanewise<extendField<true>> : lanewise<extendField<false>>, type, 2,
              toImmediate(CountMode{takeClamp(decoder)}));
}

/// Takes the type of an instruction that exists for 32 and 64 bits.
Type takeFullLaneType(Decoder& decoder) {
  const Type type = decoder.takeType();
  if (type.bits < 32) decoder.refuse("it takes only 32-bit and 64-bit integers");
  return type;
}

template <class Choose>
void decodeCount(Decoder& decoder, Choose choose) {
  const Type type = takeFullLaneType(decoder);
  emitOp(decoder, forLane(decoder, type, choose), {kU32, type});
}

void decodeReverse(Decoder& decoder) {
  const Type type = takeFullLaneType(decoder);
  emitUniform(decoder, forLane(decoder, type, []<class T>(T) { return lanewise<reverseBits<T>>; }), type, 1);
}

void decodeFindTopBit(Decoder& decoder) {
  const Type type = takeFullLaneType(decoder);
  const Handler handler = forInteger(decoder, type, [&]<class T>(T) {
    return decoder.take("shiftamt") ? lanewise<findTopBit<Lane<T>, true>> : lanewise<findTopBit<Lane<T>, false>>;
  });
  emitOp(decoder, handler, {kU32, type});
}

void decodeExtract(Decoder& decoder) {
  const Type type = takeFullLaneType(decoder);
  emitOp(decoder, forInteger(decoder, type, []<class T>(T) { return lanewise<extractField<Lane<T>>>; }),
         {type, type, kU32, kU32});
}

void decodeInsert(Decoder& decoder) {
  const Type type = takeFullLaneType(decoder);
  emitOp(decoder, forLane(decoder, type, []<class T>(T) { return lanewise<insertField<T>>; }),
         {type, type, type, kU32, kU32});
}

void decodePermute(Decoder& decoder) {
  static constexpr auto kModes = std::to_array<PermuteMode>({
      {{0x3210, 0x4321, 0x5432, 0x6543}},
      {{0x5670, 0x6701, 0x7012, 0x0123}},
      {{0x0000, 0x1111, 0x2222, 0x3333}},
      {{0x3210, 0x3211, 0x3222, 0x3333}},
      {{0x0000, 0x1110, 0x2210, 0x3210}},
      {{0x1010, 0x3232, 0x1010, 0x3232}},
  });
  const Type type = takeWordType(decoder);
  if (const auto mode = decoder.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    emitUniform(decoder, lanewise<permuteByMode>, type, 3, toImmediate(kModes[*mode]));
  } else {
    emitUniform(decoder, lanewise<permuteBytes>, type, 3);
  }
}

constexpr auto kBitsRows = std::to_array<InstructionRow>({
    {"and", decodeBinaryLogic<bitAnd<Word>, bitAnd<std::uint64_t>>},
    {"or", decodeBinaryLogic<bitOr<Word>, bitOr<std::uint64_t>>},
    {"xor", decodeBinaryLogic<bitXor<Word>, bitXor<std::uint64_t>>},
    {"not", decodeNot},
    {"cnot", decodeLogicalNot},
    {"lop3", decodeLookUp},
    {"shl", [](Decoder& d) { decodeShift(d, []<class T>(T) { return lanewise<shiftLeft<T>>; }); }},
    {"shr", [](Decoder& d) { decodeShift(d, []<class T>(T) { return lanewise<shiftRight<T>>; }); }},
    {"shf", decodeFunnelShift},
    {"bmsk", decodeBitMask},
    {"szext", decodeExtendField},
    {"popc", [](Decoder& d) { decodeCount(d, []<class T>(T) { return lanewise<countOnes<T>>; }); }},
    {"clz", [](Decoder& d) { decodeCount(d, []<class T>(T) { return lanewise<countLeadingZeros<T>>; }); }},
    {"brev", decodeReverse},
    {"bfind", decodeFindTopBit},
    {"fns", [](Decoder& d) { emitUniform(d, lanewise<findNthSetBit>, takeWordType(d), 3); }},
    {"bfe", decodeExtract},
    {"bfi", decodeInsert},
    {"prmt", decodePermute},
});

}  // namespace

Rows bitRows() { return kBitsRows; }

}  // namespace gridlens::cpu::instructions
