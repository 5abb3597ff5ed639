#include "core/engine/checks/shadow_cell.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/checks/shadow_cell.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gridlens::cell::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

LaneMask stampRunsWide(const Stamp& stamp, std::uint32_t* cells, std::uint32_t* owners, unsigned granuleShift,
                       const LaneOffsets& offsets, LaneMask lanes) {
  const hn::CappedTag<std::uint32_t, LaneOffsets::kGroup> d;
  const auto width = static_cast<unsigned>(hn::Lanes(d));
  const auto zero = hn::Zero(d);
  const auto block = hn::Set(d, stamp.block);
  const auto needed = hn::Set(d, stamp.needsWritten ? kWritten : 0);
  const auto fresh = hn::Add(hn::Set(d, stamp.bits), hn::ShiftLeft<kThreadShift>(hn::Iota(d, 0)));
  for (unsigned first = 0; first < kWarpSize; first += width) {
    if (!offsets.isRun(lanes, first, width)) continue;
    const std::uint32_t granule = offsets[first] >> granuleShift;
    const auto mine = hn::Add(fresh, hn::Set(d, first << kThreadShift));
    const auto old = hn::LoadU(d, cells + granule);
    if (owners && !stamp.needsWritten && hn::AllTrue(d, hn::Eq(old, zero))) {  // It spares waiting for the owners.
      hn::StoreU(mine, d, cells + granule);
      hn::StoreU(block, d, owners + granule);
      lanes &= ~laneRange(first, width);
      continue;
    }
    const auto changed = hn::Xor(old, mine);
    const auto isRecent = hn::Eq(hn::And(changed, hn::Set(d, kInterval)), zero);
    auto trouble = hn::Or(hn::IfThenElseZero(isRecent, hn::And(changed, hn::Set(d, kThread))), hn::AndNot(old, needed));
    if (owners) {
      const auto owner = hn::IfThenElse(hn::Eq(old, zero), block, hn::LoadU(d, owners + granule));
      trouble = hn::Or(trouble, hn::Xor(owner, block));
    }
    if (!hn::AllTrue(d, hn::Eq(trouble, zero))) continue;
    hn::StoreU(hn::Or(hn::IfThenElse(isRecent, old, hn::And(old, hn::Set(d, kLasting))), mine), d, cells + granule);
    if (owners) hn::StoreU(block, d, owners + granule);
    lanes &= ~laneRange(first, width);
  }
  return lanes;
}

}  // namespace
}  // namespace gridlens::cell::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridlens::cell {

HWY_EXPORT(stampRunsWide);

LaneMask stampRuns(const Stamp& stamp, std::uint32_t* cells, std::uint32_t* owners, unsigned granuleShift,
                   const LaneOffsets& offsets, LaneMask lanes) {
  return HWY_DYNAMIC_DISPATCH(stampRunsWide)(stamp, cells, owners, granuleShift, offsets, lanes);
}

}  // namespace gridlens::cell
#endif
