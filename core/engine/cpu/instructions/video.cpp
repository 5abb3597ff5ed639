// Video instructions (PTX ISA 9.7.18): arithmetic on the bytes and halves of a word.

#include <algorithm>
#include <string>

#include "core/engine/cpu/instructions/comparison.hpp"
#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu::instructions {
namespace {

using Word = std::uint32_t;

enum class Primary : std::uint8_t {
  Add,
  Subtract,
  Average,
  Difference,
  Minimum,
  Maximum,
  Compare,
  Left,
  Right,
  Product
};
enum class Secondary : std::uint8_t { Add, Minimum, Maximum, Merge };

/// A scalar instruction has one field of 8, 16 or 32 bits in each operand, and a SIMD instruction has two or four.
/// Selectors are applied beforehand, so that the sources' fields lie side by side from bit 0.
struct Video {
  Primary primary : 4 = Primary::Add;
  Secondary secondary : 2 = Secondary::Merge;
  bool saturates : 1 = false;
  bool clampsCount : 1 = false;
  bool isSignedA : 1 = false;
  bool isSignedB : 1 = false;
  bool isSignedResult : 1 = false;
  bool addsOne : 1 = false;
  bool negatesProduct : 1 = false;
  bool negatesAddend : 1 = false;
  std::uint8_t scale : 4 = 0;
  Relation relation;
  std::uint8_t bitsOfA = 32;
  std::uint8_t bitsOfB = 32;
  std::uint8_t bitsOfResult = 32;
  std::uint8_t resultFields = 1;  // One bit for each field that is computed.
};

std::int64_t primaryResult(Video video, std::int64_t a, std::int64_t b) {
  const auto count = [&] { return video.clampsCount ? std::min<std::int64_t>(b, 32) : b & 31; };
  switch (video.primary) {
    case Primary::Add: return a + b;
    case Primary::Subtract: return a - b;
    case Primary::Average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Primary::Difference: return std::abs(a - b);
    case Primary::Minimum: return std::min(a, b);
    case Primary::Maximum: return std::max(a, b);
    case Primary::Left: return IntegerFormat{34, true}.extend(a << count());  // The intermediate result has 34 bits.
    case Primary::Right: return a >> count();
    default: return video.relation.holds(a, b) ? 1 : 0;
  }
}

/// Applies the instruction to the lowest fields of `a` and `b`, and combines the outcome with field `field` of `c`.
Word computeField(Video video, Word a, Word b, Word c, unsigned field) {
  std::int64_t value = primaryResult(video, IntegerFormat{video.bitsOfA, video.isSignedA}.extend(a),
                                     IntegerFormat{video.bitsOfB, video.isSignedB}.extend(b));
  if (video.saturates) value = IntegerFormat{video.bitsOfResult, video.isSignedResult}.saturate(value);
  const std::int64_t other = IntegerFormat{32, video.isSignedResult}.extend(c);
  const unsigned position = field * video.bitsOfResult;
  const Word mask = lowBits(video.bitsOfResult) << position;
  switch (video.secondary) {
    case Secondary::Add: return value + other;
    case Secondary::Minimum: return std::min(value, other);
    case Secondary::Maximum: return std::max(value, other);
    default: return (c & ~mask) | (value << position & mask);
  }
}

Word computeScalar(Video video, Word a, Word b, Word c) {
  return computeField(video, a, b, c, std::countr_zero(video.resultFields));
}

Word computeFields(Video video, Word a, Word b, Word c) {
  for (unsigned field : EachLane{video.resultFields}) {
    c = computeField(video, a >> field * video.bitsOfA, b >> field * video.bitsOfB, c, field);
  }
  return c;
}

Word multiplyAdd(Video video, Word a, Word b, Word c) {
  const IntegerFormat result{32, video.isSignedA || video.isSignedB || video.negatesProduct || video.negatesAddend};
  const __int128_t product = __int128_t{IntegerFormat{video.bitsOfA, video.isSignedA}.extend(a)} *
                             IntegerFormat{video.bitsOfB, video.isSignedB}.extend(b);
  const std::int64_t addend = video.negatesAddend ? -result.extend(c) : result.extend(c);
  const __int128_t sum =
      ((video.negatesProduct ? -product : product) + addend + (video.addsOne ? 1 : 0)) >> video.scale;
  return video.saturates ? std::clamp<__int128_t>(sum, result.lowest(), result.highest()) : sum;
}

/// The suffix of an operand such as %r1.b3210.
struct Selector {
  std::uint8_t bits = 32;
  std::uint8_t count = 0;
  std::array<std::uint8_t, 4> fields{};  // From the lowest up.
};

Word gather(Selector selector, Word low, Word high) {
  const std::uint64_t both = std::uint64_t{high} << 32 | low;
  Word result = 0;
  for (unsigned index = 0; index < selector.count; ++index) {
    result |= (both >> selector.fields[index] * selector.bits & lowBits(selector.bits)) << index * selector.bits;
  }
  return result;
}

struct SelectedOperand {
  ptx::Operand operand;
  Selector selector;
};

/// `reach` is the number of bits that the selector may choose from.
SelectedOperand splitSelector(const Decoder& decoder, std::size_t index, unsigned reach) {
  SelectedOperand split{decoder.operand(index), {}};
  std::string& name = split.operand.name;
  split.operand.negated = false;
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos || (name[dot + 1] != 'b' && name[dot + 1] != 'h')) return split;

  Selector& selector = split.selector;
  selector.bits = name[dot + 1] == 'b' ? 8 : 16;
  for (std::size_t at = name.size() - 1; at > dot + 1; --at) {
    const auto field = static_cast<unsigned>(name[at] - '0');
    if (field >= reach / selector.bits || selector.count == 32 / selector.bits) decoder.refuse("a selector is invalid");
    selector.fields[selector.count++] = field;
  }
  name.erase(dot);
  return split;
}

Slot emitSelection(Decoder& decoder, Selector selector, Slot unselected, Slot low, Slot high) {
  if (selector.count == 0) return unselected;
  const Slot selected = decoder.temporary(kU32);
  decoder.emit(lanewise<gather>, {selected, low, high}, toImmediate(selector));
  return selected;
}

Video takeModifiers(Decoder& decoder, Primary primary) {
  Video video{primary};
  if (primary == Primary::Compare) {
    video.relation = takeRelation(decoder);
  } else {
    video.isSignedResult = takeWordType(decoder).isSigned();
    video.saturates = decoder.take("sat");
  }
  video.isSignedA = takeWordType(decoder).isSigned();
  video.isSignedB = takeWordType(decoder).isSigned();
  if (primary == Primary::Left || primary == Primary::Right) video.clampsCount = takeClamp(decoder);
  if (primary == Primary::Product) {
    video.addsOne = decoder.take("po");
    video.scale = decoder.take("shr7") ? 7 : decoder.take("shr15") ? 15 : 0;
  } else if (const auto secondary = decoder.takeOneOf({"add", "min", "max"})) {
    video.secondary = static_cast<Secondary>(*secondary);
  }
  return video;
}

void decodeVideo(Decoder& decoder, Primary primary, unsigned fields) {
  Video video = takeModifiers(decoder, primary);
  const bool isScalar = fields == 1;
  const SelectedOperand result = splitSelector(decoder, 0, 32);
  const SelectedOperand a = splitSelector(decoder, 1, isScalar ? 32 : 64);
  const SelectedOperand b = splitSelector(decoder, 2, isScalar ? 32 : 64);
  const bool hasC = decoder.operandCount() > 3;
  video.negatesProduct = decoder.operand(1).negated != decoder.operand(2).negated;
  video.negatesAddend = hasC && decoder.operand(3).negated;
  if (primary != Primary::Product && std::ranges::any_of(decoder.instruction().operands, &ptx::Operand::negated)) {
    decoder.refuse("its operands cannot be negated");
  }
  const auto bitsOf = [&](const Selector& selector) {
    if (!isScalar && selector.count != 0 && selector.bits != 32 / fields) decoder.refuse("a selector is invalid");
    return static_cast<std::uint8_t>(isScalar ? selector.bits : 32 / fields);
  };
  video.bitsOfA = bitsOf(a.selector);
  video.bitsOfB = bitsOf(b.selector);
  video.bitsOfResult = bitsOf(result.selector);
  video.resultFields = result.selector.count == 0 ? lowBits(fields) : 0;
  for (unsigned index = 0; index < result.selector.count; ++index) {
    video.resultFields |= 1U << result.selector.fields[index];
  }

  const Slot wholeA = decoder.source(a.operand, kU32);
  const Slot wholeB = decoder.source(b.operand, kU32);
  const Slot fieldsOfA = emitSelection(decoder, a.selector, wholeA, wholeA, wholeB);
  const Slot fieldsOfB = emitSelection(decoder, b.selector, wholeB, isScalar ? wholeB : wholeA, wholeB);
  const Slot c = hasC ? decoder.source(splitSelector(decoder, 3, 0).operand, kU32) : decoder.constant(0, kU32);
  const Handler onScalars = primary == Primary::Product ? lanewise<multiplyAdd> : lanewise<computeScalar>;
  decoder.emit(isScalar ? onScalars : lanewise<computeFields>,
               {decoder.result(result.operand, kU32), fieldsOfA, fieldsOfB, c}, toImmediate(video));
}

template <Primary kPrimary, unsigned kFields = 1>
void decode(Decoder& decoder) {
  decodeVideo(decoder, kPrimary, kFields);
}

constexpr auto kVideoRows = std::to_array<InstructionRow>({
    {"vadd", decode<Primary::Add>},
    {"vadd2", decode<Primary::Add, 2>},
    {"vadd4", decode<Primary::Add, 4>},
    {"vsub", decode<Primary::Subtract>},
    {"vsub2", decode<Primary::Subtract, 2>},
    {"vsub4", decode<Primary::Subtract, 4>},
    {"vavrg2", decode<Primary::Average, 2>},
    {"vavrg4", decode<Primary::Average, 4>},
    {"vabsdiff", decode<Primary::Difference>},
    {"vabsdiff2", decode<Primary::Difference, 2>},
    {"vabsdiff4", decode<Primary::Difference, 4>},
    {"vmin", decode<Primary::Minimum>},
    {"vmin2", decode<Primary::Minimum, 2>},
    {"vmin4", decode<Primary::Minimum, 4>},
    {"vmax", decode<Primary::Maximum>},
    {"vmax2", decode<Primary::Maximum, 2>},
    {"vmax4", decode<Primary::Maximum, 4>},
    {"vset", decode<Primary::Compare>},
    {"vset2", decode<Primary::Compare, 2>},
    {"vset4", decode<Primary::Compare, 4>},
    {"vshl", decode<Primary::Left>},
    {"vshr", decode<Primary::Right>},
    {"vmad", decode<Primary::Product>},
});

}  // namespace

Rows videoRows() { return kVideoRows; }

}  // namespace gridlens::cpu::instructions
