// Comparison and selection (PTX ISA 9.7.6 and 9.7.7), and testp.

#include "core/engine/cpu/instructions/comparison.hpp"

#include <cmath>

#include "core/engine/cpu/instructions/family.hpp"
#include "core/engine/cpu/instructions/float_format.hpp"

namespace gridlens::cpu::instructions {
namespace {

struct Comparison {
  Relation relation;
  bool flushes = false;
  FloatFormat format = FloatFormat::F32;
  std::uint8_t shift = 0;  // 16 for the upper half of a pair.
};

template <class T>
bool compare(Comparison comparison, T a, T b) {
  return comparison.relation.holds(a, b);
}

/// For halves, and for singles with .ftz.
bool compareEncoded(Comparison comparison, std::uint32_t a, std::uint32_t b) {
  const auto value = [&](std::uint32_t bits) {
    return decodeFloat(comparison.format, comparison.flushes ? flushed(comparison.format, bits) : bits);
  };
  return comparison.relation.holds(value(a >> comparison.shift), value(b >> comparison.shift));
}

enum class Combination : std::uint8_t { And, Or, Xor, None };

// Slots: p, q, the outcome for p, the outcome for q, and the predicate that both are combined with.
void combine(const Op& op, const Context& context, LaneMask lanes) {
  const LaneMask other = *context.at<LaneMask>(op.slots[4]);
  const auto combined = [&](Slot slot) {
    const LaneMask outcome = *context.at<LaneMask>(slot);
    switch (optionsOf<Combination>(op)) {
      case Combination::And: return outcome & other;
      case Combination::Or: return outcome | other;
      case Combination::Xor: return outcome ^ other;
      default: return outcome;
    }
  };
  const LaneMask p = combined(op.slots[2]);
  const LaneMask q = combined(op.slots[3]);
  writePredicate(context, op.slots[0], p, lanes);
  writePredicate(context, op.slots[1], q, lanes);
}

template <class T>
T select(T a, T b, bool condition) {
  return condition ? a : b;
}

/// What set writes for each of its two outcomes.
struct Truth {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

std::uint32_t spellOut(Truth truth, bool first, bool second) {
  return (first ? truth.first : 0) | (second ? truth.second : 0);
}

enum class Property : std::uint8_t { Finite, Infinite, Number, NotANumber, Normal, Subnormal };

struct Test {
  Property property = Property::Finite;
};

template <class T>
bool hasProperty(Test test, T a) {
  switch (test.property) {
    case Property::Finite: return std::isfinite(a);
    case Property::Infinite: return std::isinf(a);
    case Property::Number: return !std::isnan(a);
    case Property::NotANumber: return std::isnan(a);
    case Property::Normal: return std::isnormal(a) || a == 0;  // The manual counts zero as normal.
    default: return std::fpclassify(a) == FP_SUBNORMAL;
  }
}

struct Comparer {
  Handler handler;
  Comparison comparison;
};

Comparer comparerFor(Decoder& decoder, Type type, Relation relation) {
  if (!type.isFloat()) return {forInteger(decoder, type, []<class T>(T) { return lanewise<compare<T>>; }), {relation}};
  if (type == kF64) return {lanewise<compare<double>>, {relation}};
  const Comparison comparison{relation, decoder.take("ftz"), floatFormat(type)};
  return {type == kF32 && !comparison.flushes ? lanewise<compare<float>> : lanewise<compareEncoded>, comparison};
}

/// Compares operands 1 and 2 into `p`. `q`, if any, gets the opposite, or for a pair the outcome of the upper halves.
void emitComparison(Decoder& decoder, Type type, Slot p, const Slot* q) {
  auto [handler, comparison] = comparerFor(decoder, type, takeRelation(decoder));
  const auto combination = decoder.takeOneOf({"and", "or", "xor"});
  requireOperands(decoder, combination ? 4 : 3);
  const Slot a = decoder.source(1, type);
  const Slot b = decoder.source(2, type);
  if (!combination && !q) {
    decoder.emit(handler, {p, a, b}, toImmediate(comparison));
    return;
  }

  const Slot first = decoder.temporary(kPredicate);
  const Slot second = decoder.temporary(kPredicate);
  decoder.emit(handler, {first, a, b}, toImmediate(comparison));
  if (type.paired) {
    comparison.shift = 16;
  } else {
    comparison.relation.outcomes = ~comparison.relation.outcomes;
  }
  if (q) decoder.emit(handler, {second, a, b}, toImmediate(comparison));
  const Slot other = combination ? decoder.source(3, kPredicate) : first;
  decoder.emit(combine, {p, q ? *q : second, first, second, other},
               toImmediate(combination ? static_cast<Combination>(*combination) : Combination::None));
}

void decodeSetPredicate(Decoder& decoder) {
  const Type type = decoder.takeType();
  const ptx::Operand& results = decoder.operand(0);
  if (results.kind == ptx::Operand::Kind::Pair) {
    const Slot q = decoder.result(results.items.back(), kPredicate);
    emitComparison(decoder, type, decoder.result(results.items.front(), kPredicate), &q);
  } else {
    emitComparison(decoder, type, decoder.result(results, kPredicate), nullptr);
  }
}

void decodeSet(Decoder& decoder) {
  const Type resultType = decoder.takeType();
  const Type type = decoder.takeType();
  if (resultType.bits != 16 && resultType.bits != 32) decoder.refuse("its result has 16 or 32 bits");
  const Slot first = decoder.temporary(kPredicate);
  const Slot second = decoder.temporary(kPredicate);
  emitComparison(decoder, type, first, type.paired ? &second : nullptr);

  Truth truth;
  truth.first = resultType.isFloat() ? encodeFloat(floatFormat(resultType), 1) : lowBits(type.paired ? 16 : 32);
  if (type.paired) truth.second = truth.first << 16;
  decoder.emit(lanewise<spellOut>, {decoder.result(0, resultType), first, second}, toImmediate(truth));
}

Handler selectHandler(const Decoder& decoder, Type type) {
  return forLane(decoder, type, []<class T>(T) { return lanewise<select<T>>; });
}

void decodeSelect(Decoder& decoder) {
  const Type type = decoder.takeType();
  emitOp(decoder, selectHandler(decoder, type), {type, type, type, kPredicate});
}

void decodeSelectBySign(Decoder& decoder) {
  requireOperands(decoder, 4);
  const Type type = decoder.takeType();
  const Type signType = decoder.takeType();
  const auto [handler, comparison] = comparerFor(decoder, signType, {Relation::kGreater | Relation::kEqual});
  const Slot condition = decoder.temporary(kPredicate);
  decoder.emit(handler, {condition, decoder.source(3, signType), decoder.constant(0, signType)},
               toImmediate(comparison));
  decoder.emit(selectHandler(decoder, type),
               {decoder.result(0, type), decoder.source(1, type), decoder.source(2, type), condition});
}

void decodeTest(Decoder& decoder) {
  const auto property = decoder.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = decoder.takeType();
  if (!property || (type != kF32 && type != kF64)) decoder.refuse("it needs a property and .f32 or .f64");
  emitOp(decoder, type == kF32 ? lanewise<hasProperty<float>> : lanewise<hasProperty<double>>, {kPredicate, type},
         toImmediate(Test{static_cast<Property>(*property)}));
}

constexpr auto kComparisonRows = std::to_array<InstructionRow>({
    {"setp", decodeSetPredicate},
    {"set", decodeSet},
    {"selp", decodeSelect},
    {"slct", decodeSelectBySign},
    {"testp", decodeTest},
});

}  // namespace

Relation takeRelation(Decoder& decoder) {
  // In this order, a name's position counts up through the sets of outcomes.
  const auto position =
      decoder.takeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (position) return {static_cast<std::uint8_t>(*position + 1)};
  if (decoder.take("lo")) return {Relation::kLess};
  if (decoder.take("ls")) return {Relation::kLess | Relation::kEqual};
  if (decoder.take("hi")) return {Relation::kGreater};
  if (decoder.take("hs")) return {Relation::kGreater | Relation::kEqual};
  decoder.refuse("it names no comparison");
}

Rows comparisonRows() { return kComparisonRows; }

}  // namespace gridlens::cpu::instructions
