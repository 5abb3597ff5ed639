#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "core/engine/checks/shadow.hpp"

namespace gridlens::cpu {

/// One thread's hold on pages of the arrays that threads write side by side. A page stays with its holder until
/// another thread asks for it, so that the usual access costs one plain load.
class PageHolder {
 public:
  static constexpr int kPageShift = 12;
  using Page = std::atomic<PageHolder*>;

  /// `queue` is shared by all holders.
  explicit PageHolder(std::mutex& queue) : m_queue(queue) {}

  void hold(Page* pages, const LaneOffsets& offsets, LaneMask lanes);
  /// To be called often, between accesses.
  void releaseIfWanted() {
    if (m_isWanted.load(std::memory_order_relaxed)) release();
  }
  void release();

 private:
  bool tryHold(Page& page);

  std::mutex& m_queue;
  std::vector<Page*> m_held;
  std::atomic<bool> m_isWanted = false;
};

}  // namespace gridlens::cpu
