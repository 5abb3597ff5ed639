#include "core/engine/checks/tally_cell.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/checks/tally_cell.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow.
#include <hwy/highway.h>

// Before a loop over lanes, none of which writes what another reads.
#ifdef __clang__
#define GRIDLENS_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define GRIDLENS_INDEPENDENT_LANES _Pragma("GCC unroll 1") _Pragma("GCC ivdep")
#endif

// The rules are written once, on masks and without branches. They serve a single lane, and the compiler makes vector
// code of them for a run of lanes.
HWY_BEFORE_NAMESPACE();
namespace gridlens::tally::HWY_NAMESPACE {
namespace {

using Mask = std::uint32_t;

HWY_INLINE Mask when(bool holds) { return 0 - static_cast<Mask>(holds); }

/// How the accesses in a cell stand to one that a thread makes now.
struct Standing {
  HWY_INLINE Standing(std::uint32_t time, std::uint32_t state, std::uint32_t thread, const Clock& clock)
      : lastIsFar(when(time != 0) & when(time - clock.blockStart > clock.now - clock.blockStart)),
        anyIsFar(lastIsFar | when((state & kManyBlocks) != 0)),
        sinceBarrier(when(time - clock.barrier <= clock.now - clock.barrier)),
        sinceWarpSync(when(time - clock.warpSync <= clock.now - clock.warpSync)),
        lastInOtherWarp(sinceBarrier & when(((state ^ thread) & kLastThread) >= kWarpSize)),
        anyInOtherWarp(lastInOtherWarp | (sinceBarrier & when((state & kManyWarps) != 0))),
        lastInOtherLane(sinceWarpSync & when(((state ^ thread) & kLastThread) != 0)),
        anyInOtherLane(lastInOtherLane | (sinceWarpSync & when((state & kManyLanes) != 0))) {}

  Mask lastIsFar;  // In another block.
  Mask anyIsFar;
  Mask sinceBarrier;
  Mask sinceWarpSync;
  Mask lastInOtherWarp;  // These four count only what no barrier or warp synchronisation has ordered.
  Mask anyInOtherWarp;
  Mask lastInOtherLane;
  Mask anyInOtherLane;
};

template <unsigned kLanes>
using Row = std::array<std::uint32_t, kLanes>;

template <unsigned kLanes>
HWY_INLINE Row<kLanes> differences(const Visit& visit, const Cells& cells, unsigned lane, std::uint32_t granule) {
  const std::uint32_t* low = visit.low + lane;
  const std::uint32_t* oldLow = cells.low + granule;
  const std::uint32_t* high = cells.high ? visit.high + lane : low;
  const std::uint32_t* oldHigh = cells.high ? cells.high + granule : oldLow;
  Row<kLanes> apart;
#pragma GCC unroll 1
  for (unsigned i = 0; i < kLanes; ++i) apart[i] = (low[i] ^ oldLow[i]) | (high[i] ^ oldHigh[i]);
  return apart;
}

/// Gives the verdicts that the line at hand is to show to `gained`, and the rival's to its cells.
template <unsigned kLanes, bool kBothWrite>
HWY_INLINE unsigned confront(const Visit& visit, const Rival& given, unsigned lane, Row<kLanes>& gained) {
  const Rival rival = given;
  const Clock clock = visit.clock;
  const LaneMask listeners = clock.listeners >> lane;
  const Mask isSharp = when(!clock.isBlurred);
  const std::uint32_t thread = visit.firstThread + lane;
  const std::uint32_t granule = visit.granules[lane];
  const std::uint32_t* times = rival.cells.times + granule;
  std::uint32_t* states = rival.cells.states + granule;
  Row<kLanes> apart{};
  if constexpr (kBothWrite) apart = differences<kLanes>(visit, rival.cells, lane, granule);
  unsigned outcome = 0;
  GRIDLENS_INDEPENDENT_LANES
  for (unsigned i = 0; i < kLanes; ++i) {
    const std::uint32_t state = states[i];
    const Standing standing(times[i], state, thread + i, clock);
    const Mask far = standing.anyIsFar & rival.conflictsAcrossBlocks;
    const Mask near = (standing.anyInOtherWarp | standing.anyInOtherLane) & rival.conflictsInBlock;
    const Mask surelyNear = near & (standing.anyInOtherWarp | isSharp);
    Mask races = (far | surelyNear) & rival.isPlainCase & when((listeners >> i & 1) == 0);
    Mask repeats = 0;
    if constexpr (kBothWrite) {
      // Only the last value is kept, so where they varied, it matters who wrote that one.
      const Mask differs = when(apart[i] != 0);
      const Mask varied = when((state & ((standing.anyInOtherWarp & kVaried) | kVariedSinceWarpSync)) != 0);
      const Mask variedEver = when((state & kVariedEver) != 0);
      const Mask lastIsNear = near & (standing.lastInOtherWarp | (standing.lastInOtherLane & isSharp));
      const Mask byOneThread = when((state & (kManyLanes | kManyWarps)) == 0);
      repeats = races & ~differs & ~(far & variedEver) & ~(near & varied);
      races &= (far & standing.lastIsFar & variedEver) | (lastIsNear & byOneThread & varied) |
               (differs & (lastIsNear | (far & ~variedEver) | (surelyNear & ~varied)));
    }
    const Mask isOpen = (far | near) & ~races & ~repeats;
    const std::uint32_t verdict = (races & kRaced) | (isOpen & kMayHaveRaced) | (repeats & kRedundant);
    const std::uint32_t theirs =
        (verdict & rival.isShown) | (((races & kExcused) | (isOpen & kMayBeExcused)) & rival.isEarlyRead);
    gained[i] |= verdict & ~rival.isShown;
    states[i] = state | theirs;
    outcome |= (when((theirs & ~state) != 0) & kNews) | (standing.anyIsFar & kSeenByTwoBlocks);
  }
  return outcome;
}

/// Whether so many have made this access already that one more changes no verdict.
template <unsigned kLanes>
HWY_INLINE bool isSaturated(const Visit& visit, unsigned lane) {
  const std::uint32_t* times = visit.own.times + visit.granules[lane];
  const std::uint32_t* states = visit.own.states + visit.granules[lane];
  const std::uint32_t acrossBlocks = visit.own.low ? kManyBlocks | kVariedEver | kRaced : kManyBlocks;
  const std::uint32_t inBlock = visit.own.low ? 0 : kManyWarps;
  const Clock clock = visit.clock;
  Mask all = ~0U;
#pragma GCC unroll 1
  for (unsigned i = 0; i < kLanes; ++i)
    all &= when((states[i] & acrossBlocks) == acrossBlocks) |
           (when((states[i] & inBlock) != 0) & when(times[i] - clock.barrier <= clock.now - clock.barrier));
  if (all == 0 || !visit.own.low) return all != 0;
  // One more value may be the first that differs from what a later line wrote.
  for (const Rival& rival : visit.rivals) all &= ~(rival.isShown & when(rival.cells.low != nullptr));
  return all != 0;
}

template <unsigned kLanes>
HWY_INLINE unsigned recordRun(const Visit& visit, unsigned lane) {
  if (isSaturated<kLanes>(visit, lane)) return 0;
  Row<kLanes> gained{};
  unsigned outcome = 0;
  for (const Rival& rival : visit.rivals)
    outcome |= visit.own.low && rival.cells.low ? confront<kLanes, true>(visit, rival, lane, gained)
                                                : confront<kLanes, false>(visit, rival, lane, gained);
  const Cells own = visit.own;
  const Clock clock = visit.clock;
  const std::uint32_t thread = visit.firstThread + lane;
  const std::uint32_t granule = visit.granules[lane];
  std::uint32_t* times = own.times + granule;
  std::uint32_t* states = own.states + granule;
  Row<kLanes> apart{};
  if (own.low) {
    apart = differences<kLanes>(visit, own, lane, granule);
    hwy::CopyBytes<sizeof apart>(visit.low + lane, own.low + granule);
    if (own.high) hwy::CopyBytes<sizeof apart>(visit.high + lane, own.high + granule);
  }
  GRIDLENS_INDEPENDENT_LANES
  for (unsigned i = 0; i < kLanes; ++i) {
    const std::uint32_t old = states[i];
    const Standing standing(times[i], old, thread + i, clock);
    const Mask differs = when(times[i] != 0) & when(apart[i] != 0);
    states[i] =
        (old & (kVerdicts | kVariedEver)) | gained[i] | (thread + i) | (standing.anyIsFar & kManyBlocks) |
        (standing.anyInOtherWarp & kManyWarps) | (standing.anyInOtherLane & kManyLanes) | (differs & kVariedEver) |
        ((old | differs) & ((standing.sinceBarrier & kVaried) | (standing.sinceWarpSync & kVariedSinceWarpSync)));
    outcome |= (when(times[i] == 0) | when((states[i] & ~old & (kVerdicts | kManyBlocks)) != 0)) & kNews;
    times[i] = clock.now;
  }
  return outcome;
}

unsigned recordWide(const Visit& visit, LaneMask lanes) {
  constexpr unsigned kGroup = LaneOffsets::kGroup;
  unsigned outcome = 0;
  const auto continues = [&](unsigned lane) { return visit.granules[lane] == visit.granules[0] + lane; };
  if (visit.runs == kAllLanes && continues(kGroup) && continues(2 * kGroup) && continues(3 * kGroup))
    return recordRun<kWarpSize>(visit, 0);
  while (lanes != 0) {
    const unsigned lane = firstLane(lanes);
    const bool isRun = (visit.runs & laneBit(lane)) != 0;
    outcome |= isRun ? recordRun<kGroup>(visit, lane) : recordRun<1>(visit, lane);
    lanes &= ~laneRange(lane, isRun ? kGroup : 1);
  }
  return outcome;
}

}  // namespace
}  // namespace gridlens::tally::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridlens::tally {

HWY_EXPORT(recordWide);

unsigned record(const Visit& visit, LaneMask lanes) { return HWY_DYNAMIC_DISPATCH(recordWide)(visit, lanes); }

}  // namespace gridlens::tally
#endif
