#pragma once

#include <deque>
#include <forward_list>
#include <map>
#include <span>

#include "core/engine/cpu/runtime/warp_runner.hpp"
#include "core/engine/cpu/runtime/worker.hpp"

namespace gridlens::cpu {

/// Where a load or store last went, if that was in bounds and needed only its checks. It mostly goes there again.
struct Route {
  const MemoryOp* memory = nullptr;  // Null if there is none.
  simd::AddressShape* shape = nullptr;
  Region* region = nullptr;
  std::uint64_t base = 0;
  std::uint64_t addressBits = 0;  // Those that count.
};

/// Runs the warps of one block after another, and holds its shared memory and barriers.
class BlockRunner {
 public:
  explicit BlockRunner(Worker& worker);

  void start(std::uint64_t position);
  /// True when the block has finished; false when it only waits for global memory to change.
  bool run();

  /// Gives the worker the verdicts on its tallied arrays. `run` does so when the block finishes.
  void settleTallies();

  /// Lanes reach a barrier that names how many threads it waits for.
  void arriveCounted(WarpRunner& arriving, LaneMask lanes, unsigned barrier, unsigned threads);

  /// A warp polled global memory in vain.
  void noteWaitForDevice() { ++m_waitsForDevice; }

  Worker& worker() const { return m_worker; }
  std::uint64_t number() const { return m_number; }
  std::uint64_t position() const { return m_position; }
  /// All but the thread.
  const Accessor& accessor() const { return m_accessor; }
  /// As far as it is the same for all warps.
  const tally::Clock& tallyClock() const { return m_tallyClock; }
  std::byte* bank() { return m_bank.data(); }
  std::span<Region> sharedRegions() { return m_regions; }
  /// For each of the program's memory ops.
  Route* routes() { return m_routes.data(); }
  /// Null unless the schedule is shuffled.
  Random* random() { return m_random ? &*m_random : nullptr; }
  std::uint64_t clock = 0;  // The block's steps so far.

 private:
  void shuffleWarps();
  void passBarrier();
  void checkConvergence();
  void reportDivergence(Site site, const Fault& fault);
  static void releaseWaits(WarpRunner& warp, LaneMask lanes, unsigned voters, unsigned votes);

  Worker& m_worker;
  Bytes m_bank;
  std::vector<Bytes> m_shared;
  std::forward_list<Shadow> m_shadows;
  std::forward_list<Tally> m_tallies;
  std::forward_list<undefined::Memory> m_undefined;
  std::vector<Region> m_regions;
  std::vector<Route> m_routes;
  std::deque<WarpRunner> m_warps;
  std::vector<WarpRunner*> m_order;

  std::uint64_t m_position = 0;
  std::uint64_t m_number = 0;
  Accessor m_accessor;
  tally::Clock m_tallyClock;
  std::optional<Random> m_random;
  std::map<unsigned, std::vector<LaneMask>> m_arrivals;  // At each counted barrier, for each warp.
  unsigned m_waitsForDevice = 0;
  bool m_hasDiverged = false;
};

}  // namespace gridlens::cpu
