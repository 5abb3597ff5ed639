#include "core/engine/cpu/runtime/page_locks.hpp"

#include <thread>

namespace gridlens::cpu {

bool PageHolder::tryHold(Page& page) {
  PageHolder* holder = page.load(std::memory_order_relaxed);
  if (holder == this) return true;
  if (holder || !page.compare_exchange_strong(holder, this, std::memory_order_acquire)) return false;
  m_held.push_back(&page);
  return true;
}

void PageHolder::hold(Page* pages, const LaneOffsets& offsets, LaneMask lanes) {
  releaseIfWanted();
  // A run is shorter than a page, so its two ends stand for it.
  for (unsigned first = 0; first < kWarpSize; first += LaneOffsets::kGroup)
    if (offsets.isRun(lanes, first, LaneOffsets::kGroup)) lanes &= ~laneRange(first + 1, LaneOffsets::kGroup - 2);
  bool holdsAll = true;
  for (const unsigned lane : EachLane{lanes}) holdsAll &= tryHold(pages[offsets[lane] >> kPageShift]);
  if (holdsAll) return;

  // Whoever waits in the queue holds nothing, and only its head waits for pages, so there is no deadlock.
  release();
  const std::scoped_lock turn(m_queue);
  for (const unsigned lane : EachLane{lanes}) {
    for (Page& page = pages[offsets[lane] >> kPageShift]; !tryHold(page); std::this_thread::yield())
      if (PageHolder* holder = page.load(std::memory_order_relaxed)) holder->m_isWanted = true;
  }
}

void PageHolder::release() {
  m_isWanted.store(false, std::memory_order_relaxed);
  for (Page* page : m_held) page->store(nullptr, std::memory_order_release);
  m_held.clear();
}

}  // namespace gridlens::cpu
