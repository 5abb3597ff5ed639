#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

#include "core/engine/cpu/simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/simd/arithmetic.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridlens::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using I32 = std::int32_t;
using U32 = std::uint32_t;
using I64 = std::int64_t;
using U64 = std::uint64_t;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

template <class D>
HWY_INLINE auto maskOf(D d, LaneMask lanes) {
  std::array<std::uint8_t, 8> bits{};
  std::memcpy(bits.data(), &lanes, sizeof lanes);
  return hn::LoadMaskBits(d, bits.data());
}

/// Stores `compute(d, firstLane)` in the op's result, a vector at a time.
template <class T, class Compute>
HWY_INLINE void produce(const Op& op, const Context& context, LaneMask lanes, const Compute compute) {
  const Tag<T> d;
  T* result = context.at<T>(op.slots[0]);
  if (HWY_LIKELY((lanes | op.deadLanes) == kAllLanes)) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; lane += hn::Lanes(d)) hn::Store(compute(d, lane), d, result + lane);
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; lane += hn::Lanes(d))
    hn::Store(hn::IfThenElse(maskOf(d, lanes >> lane), compute(d, lane), hn::Load(d, result + lane)), d, result + lane);
}

enum class Operation {
  Copy,
  Not,
  Add,
  Subtract,
  Multiply,
  Divide,
  Minimum,
  Maximum,
  And,
  Or,
  Xor,
  MultiplyAdd,
  MultiplySubtract,
  NegatedMultiplyAdd,
  ShiftLeft,
  ShiftRight,
};
using enum Operation;

template <class T, Operation kOperation>
struct Compute {
  const T* first;
  const T* second;
  const T* third;
  int shift;

  template <class D>
  HWY_INLINE auto exactly(D d, unsigned lane) const {
    const auto a = hn::Load(d, first + lane);
    if constexpr (kOperation == Copy) return a;
    if constexpr (kOperation == Not) return hn::Not(a);
    if constexpr (kOperation == ShiftLeft) return hn::ShiftLeftSame(a, shift);
    if constexpr (kOperation == ShiftRight) return hn::ShiftRightSame(a, shift);
    if constexpr (kOperation == Add) return hn::Add(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Subtract) return hn::Sub(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Multiply) return hn::Mul(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Divide) return hn::Div(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Minimum) return hn::Min(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Maximum) return hn::Max(a, hn::Load(d, second + lane));
    if constexpr (kOperation == And) return hn::And(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Or) return hn::Or(a, hn::Load(d, second + lane));
    if constexpr (kOperation == Xor) return hn::Xor(a, hn::Load(d, second + lane));
    if constexpr (kOperation == MultiplyAdd && !hwy::IsFloat<T>())
      return hn::Add(hn::Mul(a, hn::Load(d, second + lane)), hn::Load(d, third + lane));
    if constexpr (kOperation == MultiplyAdd && hwy::IsFloat<T>())
      return hn::MulAdd(a, hn::Load(d, second + lane), hn::Load(d, third + lane));
    if constexpr (kOperation == MultiplySubtract)
      return hn::MulSub(a, hn::Load(d, second + lane), hn::Load(d, third + lane));
    if constexpr (kOperation == NegatedMultiplyAdd)
      return hn::NegMulAdd(a, hn::Load(d, second + lane), hn::Load(d, third + lane));
  }

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
    const auto value = exactly(d, lane);
    if constexpr (hwy::IsSame<T, float>())  // The GPU has one NaN.
      return hn::IfThenElse(hn::Eq(value, value), value, hn::BitCast(d, hn::Set(Tag<U32>(), 0x7FFFFFFF)));
    else
      return value;
  }
};

template <class T, Operation kOperation>
void compute(const Op& op, const Context& context, LaneMask lanes) {
  produce<T>(op, context, lanes,
             Compute<T, kOperation>{context.at<T>(op.slots[1]), context.at<T>(op.slots[2]), context.at<T>(op.slots[3]),
                                    static_cast<int>(op.immediate)});
}

template <class From>
struct Conversion {
  const From* source;

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
    using To = hn::TFromD<D>;
    const auto value = hn::Load(hn::Rebind<From, D>(), source + lane);
    if constexpr (sizeof(To) > sizeof(From))
      return hn::PromoteTo(d, value);
    else
      return hn::ConvertTo(d, value);
  }
};

template <class To, class From>
void convert(const Op& op, const Context& context, LaneMask lanes) {
  produce<To>(op, context, lanes, Conversion<From>{context.at<From>(op.slots[1])});
}

struct LowHalves {
  const U32* source;

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
    hn::Vec<D> low;
    hn::Vec<D> high;
    hn::LoadInterleaved2(d, source + 2 * lane, low, high);
    return low;
  }
};

void narrow(const Op& op, const Context& context, LaneMask lanes) {
  produce<U32>(op, context, lanes, LowHalves{context.at<U32>(op.slots[1])});
}

template <class Narrow>
struct WideProduct {
  Conversion<Narrow> first;
  Conversion<Narrow> second;

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
#if HWY_TARGET == HWY_SCALAR
    return hn::Mul(first(d, lane), second(d, lane));
#else
    const hn::Repartition<Narrow, D> halves;
    return hn::MulEven(hn::BitCast(halves, first(d, lane)), hn::BitCast(halves, second(d, lane)));
#endif
  }
};

template <class Narrow>
void multiplyWide(const Op& op, const Context& context, LaneMask lanes) {
  produce<hwy::MakeWide<Narrow>>(
      op, context, lanes, WideProduct<Narrow>{{context.at<Narrow>(op.slots[1])}, {context.at<Narrow>(op.slots[2])}});
}

template <class Index>
struct ElementAddress {
  const hwy::MakeWide<Index>* base;
  Conversion<Index> index;
  int shift;

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
    return hn::Add(hn::Load(d, base + lane), hn::ShiftLeftSame(index(d, lane), shift));
  }
};

template <class Index>
void addressElement(const Op& op, const Context& context, LaneMask lanes) {
  using Wide = hwy::MakeWide<Index>;
  produce<Wide>(op, context, lanes,
                ElementAddress<Index>{
                    context.at<Wide>(op.slots[1]), {context.at<Index>(op.slots[2])}, static_cast<int>(op.immediate)});
}

template <class T>
struct Choice {
  const T* yes;
  const T* no;
  LaneMask condition;

  template <class D>
  HWY_INLINE auto operator()(D d, unsigned lane) const {
    return hn::IfThenElse(maskOf(d, condition >> lane), hn::Load(d, yes + lane), hn::Load(d, no + lane));
  }
};

template <class T>
void select(const Op& op, const Context& context, LaneMask lanes) {
  produce<T>(op, context, lanes,
             Choice<T>{context.at<T>(op.slots[1]), context.at<T>(op.slots[2]), *context.at<LaneMask>(op.slots[3])});
}

enum class Relation { Equal, Less, AtMost };
using enum Relation;
enum Twist : unsigned { kPlain = 0, kSwapped = 1, kNegated = 2, kBoth = 3 };

/// Negating a comparison of floats gives the opposite one that also holds for NaN.
template <class T, Relation kRelation, Twist kTwist>
void compare(const Op& op, const Context& context, LaneMask lanes) {
  const Tag<T> d;
  const T* first = context.at<T>(op.slots[kTwist & kSwapped ? 2 : 1]);
  const T* second = context.at<T>(op.slots[kTwist & kSwapped ? 1 : 2]);
  LaneMask holds = 0;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += hn::Lanes(d)) {
    const auto a = hn::Load(d, first + lane);
    const auto b = hn::Load(d, second + lane);
    std::array<std::uint8_t, 8> bits{};
    if constexpr (kRelation == Equal) hn::StoreMaskBits(d, hn::Eq(a, b), bits.data());
    if constexpr (kRelation == Less) hn::StoreMaskBits(d, hn::Lt(a, b), bits.data());
    if constexpr (kRelation == AtMost) hn::StoreMaskBits(d, hn::Le(a, b), bits.data());
    holds |= static_cast<LaneMask>(bits[0] | bits[1] << 8) << lane;
  }
  LaneMask& result = *context.at<LaneMask>(op.slots[0]);
  result = (result & ~lanes) | ((kTwist & kNegated ? ~holds : holds) & lanes);
}

std::span<const Row> rows() {
  static constexpr auto kRows = std::to_array<Row>({
      {"mov.b32", "ii", compute<U32, Copy>},
      {"mov.b64", "ll", compute<U64, Copy>},
      {"cvt.u64.u32", "li", convert<U64, U32>},
      {"cvt.s64.s32", "li", convert<I64, I32>},
      {"cvt.u32.u64", "il", narrow},
      {"cvt.f32.s32", "fi", convert<float, I32>},
      {"cvt.f64.s32", "di", convert<double, I32>},
      {"selp.b32 selp.s32 selp.u32", "iiip", select<U32>},
      {"selp.b64 selp.s64 selp.u64", "lllp", select<U64>},
      {"selp.f32", "fffp", select<U32>},
      {"selp.f64", "dddp", select<U64>},

      {"add.s32 add.u32", "iii", compute<U32, Add>},
      {"sub.s32 sub.u32", "iii", compute<U32, Subtract>},
      {"mul.lo.s32 mul.lo.u32", "iii", compute<U32, Multiply>},
      {"mad.lo.s32 mad.lo.u32", "iiii", compute<U32, MultiplyAdd>},
      {"mul.wide.s32", "lii", multiplyWide<I32>},
      {"mul.wide.u32", "lii", multiplyWide<U32>},
      {"min.s32", "iii", compute<I32, Minimum>},
      {"max.s32", "iii", compute<I32, Maximum>},
      {"min.u32", "iii", compute<U32, Minimum>},
      {"max.u32", "iii", compute<U32, Maximum>},
      {"not.b32", "ii", compute<U32, Not>},
      {"and.b32", "iii", compute<U32, And>},
      {"or.b32", "iii", compute<U32, Or>},
      {"xor.b32", "iii", compute<U32, Xor>},
      {"shl.b32", "iic", compute<U32, ShiftLeft>},
      {"shr.u32", "iic", compute<U32, ShiftRight>},
      {"shr.s32", "iic", compute<I32, ShiftRight>},
      {"add.s64 add.u64", "lll", compute<U64, Add>},
      {"sub.s64 sub.u64", "lll", compute<U64, Subtract>},
      {"mul.lo.s64 mul.lo.u64", "lll", compute<U64, Multiply>},
      {"and.b64", "lll", compute<U64, And>},
      {"or.b64", "lll", compute<U64, Or>},
      {"xor.b64", "lll", compute<U64, Xor>},
      {"shl.b64", "llc", compute<U64, ShiftLeft>},
      {"shr.u64", "llc", compute<U64, ShiftRight>},
      {"element.s32", "llic", addressElement<I32>},  // Our own: an address plus a shifted index.
      {"element.u32", "llic", addressElement<U32>},

      {"add.f32", "fff", compute<float, Add>},
      {"sub.f32", "fff", compute<float, Subtract>},
      {"mul.f32", "fff", compute<float, Multiply>},
      {"div.f32", "fff", compute<float, Divide>},
      {"add.f64", "ddd", compute<double, Add>},
      {"sub.f64", "ddd", compute<double, Subtract>},
      {"mul.f64", "ddd", compute<double, Multiply>},
      {"div.f64", "ddd", compute<double, Divide>},
#if HWY_NATIVE_FMA
      {"fma.f32", "ffff", compute<float, MultiplyAdd>},
      {"fma.f32.negated_addend", "ffff", compute<float, MultiplySubtract>},
      {"fma.f32.negated_product", "ffff", compute<float, NegatedMultiplyAdd>},
      {"fma.f64", "dddd", compute<double, MultiplyAdd>},
      {"fma.f64.negated_addend", "dddd", compute<double, MultiplySubtract>},
      {"fma.f64.negated_product", "dddd", compute<double, NegatedMultiplyAdd>},
#endif

      {"setp.eq.s32 setp.eq.u32 setp.eq.b32", "pii", compare<I32, Equal, kPlain>},
      {"setp.ne.s32 setp.ne.u32 setp.ne.b32", "pii", compare<I32, Equal, kNegated>},
      {"setp.eq.s64 setp.eq.u64 setp.eq.b64", "pll", compare<I64, Equal, kPlain>},
      {"setp.ne.s64 setp.ne.u64 setp.ne.b64", "pll", compare<I64, Equal, kNegated>},
      {"setp.lt.s32", "pii", compare<I32, Less, kPlain>},
      {"setp.gt.s32", "pii", compare<I32, Less, kSwapped>},
      {"setp.ge.s32", "pii", compare<I32, Less, kNegated>},
      {"setp.le.s32", "pii", compare<I32, Less, kBoth>},
      {"setp.lt.u32", "pii", compare<U32, Less, kPlain>},
      {"setp.gt.u32", "pii", compare<U32, Less, kSwapped>},
      {"setp.ge.u32", "pii", compare<U32, Less, kNegated>},
      {"setp.le.u32", "pii", compare<U32, Less, kBoth>},
      {"setp.lt.s64", "pll", compare<I64, Less, kPlain>},
      {"setp.ge.s64", "pll", compare<I64, Less, kNegated>},
      {"setp.lt.u64", "pll", compare<U64, Less, kPlain>},
      {"setp.ge.u64", "pll", compare<U64, Less, kNegated>},
      {"setp.lt.f32", "pff", compare<float, Less, kPlain>},
      {"setp.gt.f32", "pff", compare<float, Less, kSwapped>},
      {"setp.geu.f32", "pff", compare<float, Less, kNegated>},
      {"setp.leu.f32", "pff", compare<float, Less, kBoth>},
      {"setp.le.f32", "pff", compare<float, AtMost, kPlain>},
      {"setp.ge.f32", "pff", compare<float, AtMost, kSwapped>},
      {"setp.gtu.f32", "pff", compare<float, AtMost, kNegated>},
      {"setp.ltu.f32", "pff", compare<float, AtMost, kBoth>},
      {"setp.lt.f64", "pdd", compare<double, Less, kPlain>},
      {"setp.gt.f64", "pdd", compare<double, Less, kSwapped>},
      {"setp.le.f64", "pdd", compare<double, AtMost, kPlain>},
      {"setp.gtu.f64", "pdd", compare<double, AtMost, kNegated>},
  });
  return kRows;
}

}  // namespace
}  // namespace gridlens::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridlens::cpu::simd {

HWY_EXPORT(rows);

std::span<const Row> arithmetic() { return HWY_DYNAMIC_DISPATCH(rows)(); }

Handler handlerOf(std::string_view mnemonic) {
  for (const Row& row : arithmetic())
    if (row.mnemonics.starts_with(mnemonic)) return row.handler;
  throw std::logic_error("there is no vector form of " + std::string(mnemonic));
}

}  // namespace gridlens::cpu::simd
#endif
