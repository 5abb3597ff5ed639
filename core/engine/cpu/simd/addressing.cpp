#include <array>
#include <bit>

#include "core/engine/cpu/simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/simd/addressing.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridlens::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint32_t, LaneOffsets::kGroup>;

HWY_INLINE LaneMask bitsOf(hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Tag(), mask, bits.data());
  return bits[0];
}

HWY_INLINE hn::Mask<Tag> maskOf(LaneMask lanes) {
  const std::array<std::uint8_t, 8> bits{static_cast<std::uint8_t>(lanes)};
  return hn::LoadMaskBits(Tag(), bits.data());
}

void measure(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t bytes, AddressShape& shape) {
  const Tag d;
  const hn::RebindToSigned<Tag> signedTag;
  const auto* halves = reinterpret_cast<const std::uint32_t*>(addresses);
  // Working on the halves of addresses keeps eight lanes in a vector.
  const auto lowFirst = hn::Set(d, halves[2 * firstLane(lanes)]);
  const auto highFirst = hn::Set(d, halves[2 * firstLane(lanes) + 1]);
  const auto misalignment = hn::Set(d, bytes - 1);
  const auto steps = hn::ShiftLeftSame(hn::Iota(d, 0), std::countr_zero(bytes));
  auto lowest = hn::Zero(signedTag);
  auto highest = lowest;
  auto irregular = hn::Zero(d);
  LaneMask inRun = 0;
  LaneMask alike = 0;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; lane += hn::Lanes(d)) {
    hn::Vec<Tag> low;
    hn::Vec<Tag> high;
    hn::LoadInterleaved2(d, halves + 2 * lane, low, high);
    auto offset = hn::BitCast(signedTag, hn::Sub(low, lowFirst));
    const auto upper = hn::Add(hn::Sub(high, highFirst), hn::VecFromMask(d, hn::Lt(low, lowFirst)));
    auto wrong = hn::Or(hn::Xor(upper, hn::BitCast(d, hn::ShiftRight<31>(offset))),
                        hn::And(hn::BitCast(d, offset), misalignment));
    if (HWY_UNLIKELY(lanes != kAllLanes)) {
      const auto isActive = maskOf(lanes >> lane);
      offset = hn::IfThenElseZero(hn::RebindMask(signedTag, isActive), offset);
      wrong = hn::IfThenElseZero(isActive, wrong);
    }
    hn::Store(hn::BitCast(d, offset), d, &shape.offsets.relative[lane]);
    irregular = hn::Or(irregular, wrong);
    lowest = hn::Min(lowest, offset);
    highest = hn::Max(highest, offset);
    const unsigned leader = lane & ~(LaneOffsets::kGroup - 1);
    const auto apart = hn::Sub(low, hn::Set(d, halves[2 * leader]));
    inRun |= bitsOf(hn::Eq(apart, hn::Add(steps, hn::Set(d, (lane - leader) * bytes)))) << lane;
    alike |= bitsOf(hn::Eq(apart, hn::Zero(d))) << lane;
  }
  shape.offsets.inRun = inRun;
  shape.offsets.alike = alike;
  shape.offsets.lowest = hn::GetLane(hn::MinOfLanes(signedTag, lowest));
  shape.offsets.highest = hn::GetLane(hn::MaxOfLanes(signedTag, highest));
  shape.isRegular = hn::AllTrue(d, hn::Eq(irregular, hn::Zero(d)));
}

void load32(std::uint32_t* values, const std::byte* data, const LaneOffsets& offsets, LaneMask lanes) {
  const Tag d;
  const auto width = static_cast<unsigned>(hn::Lanes(d));
  const auto at = [data, &offsets](unsigned lane) {
    return reinterpret_cast<const std::uint32_t*>(data + offsets[lane]);
  };
  const LaneMask inRun = lanes & offsets.inRun;
  const LaneMask alike = lanes & offsets.alike;
  if (inRun == kAllLanes) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < kWarpSize; first += width) hn::Store(hn::LoadU(d, at(first)), d, values + first);
    return;
  }
#pragma GCC unroll 4
  for (unsigned first = 0; first < kWarpSize; first += width) {
    const LaneMask group = laneRange(first, width);
    if ((inRun & group) == group)
      hn::Store(hn::LoadU(d, at(first)), d, values + first);
    else if ((alike & group) == group)
      hn::Store(hn::Set(d, *at(first)), d, values + first);
    else if ((lanes & group) == group)
#pragma GCC unroll 8
      for (unsigned lane = first; lane < first + width; ++lane) values[lane] = *at(lane);
    else
      for (const unsigned lane : EachLane{lanes & group}) values[lane] = *at(lane);
  }
}

void store32(const std::uint32_t* values, std::byte* data, const LaneOffsets& offsets, LaneMask lanes) {
  const Tag d;
  const auto width = static_cast<unsigned>(hn::Lanes(d));
  const auto at = [data, &offsets](unsigned lane) { return reinterpret_cast<std::uint32_t*>(data + offsets[lane]); };
  const LaneMask inRun = lanes & offsets.inRun;
#pragma GCC unroll 4
  for (unsigned first = 0; first < kWarpSize; first += width) {
    const LaneMask group = laneRange(first, width);
    if ((inRun & group) == group)
      hn::StoreU(hn::Load(d, values + first), d, at(first));
    else
      for (const unsigned lane : EachLane{lanes & group}) *at(lane) = values[lane];
  }
}

Addressing handlers() { return {measure, load32, store32}; }

}  // namespace
}  // namespace gridlens::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridlens::cpu::simd {

HWY_EXPORT(handlers);

Addressing addressing() { return HWY_DYNAMIC_DISPATCH(handlers)(); }

}  // namespace gridlens::cpu::simd
#endif
