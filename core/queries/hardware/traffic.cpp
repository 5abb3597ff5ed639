#include "core/queries/hardware/traffic.hpp"

#include <algorithm>
#include <map>

#include "core/engine/checks/observer.hpp"
#include "core/engine/replay.hpp"

namespace gridlens {
namespace {

Operation operationOf(const AccessForm& form) {
  if (form.isCopy) return Operation::Copy;
  if (form.kind == AccessKind::Atomic) return Operation::Atomic;
  return form.kind == AccessKind::Read ? Operation::Load : Operation::Store;
}

/// Puts each instruction together again from the accesses that the executor announces array by array.
class RequestListener : private Observer {
 public:
  void listen(const Run& run, std::size_t lastLaunch, const std::stop_token& stop) {
    m_lastLaunch = lastLaunch;
    RunOptions options = run.options;
    // A shuffled schedule also parts lanes that a GPU keeps together. In a partial run it chooses the blocks.
    if (!run.partial) options.schedule.reset();
    try {
      replay(*run.plan, options, *this, stop);
      flush();
    } catch (const HeardEnough&) {
      m_pending.clear();
    }
  }

 protected:
  struct HeardEnough : std::exception {};

  std::size_t launch() const { return m_launch; }

 private:
  virtual void onRequest(const Request& request) = 0;
  virtual void onBlockFinished(std::uint64_t block) = 0;
  virtual void onBlockStarted() {}
  virtual void onLanesWorked(WarpId /*warp*/, LaneMask /*lanes*/) {}

  void launchStarted(std::size_t launch) final {
    flush();
    if (launch > m_lastLaunch) throw HeardEnough();
    m_launch = launch;
  }
  void blockStarted(std::uint64_t /*block*/) final { onBlockStarted(); }
  void blockFinished(std::uint64_t block) final {
    flush();
    onBlockFinished(block);
  }

  void accessed(const WarpAccess& access) final {
    if (!access.continues) flush();
    // The hardware knows no bounds, so a lane that strays costs like any other.
    const LaneMask lanes = access.inside | access.outside;
    if (access.array == kLocalArray || lanes == 0) return;
    onLanesWorked(access.warp, lanes);
    if (access.isConstant) return;
    auto request =
        std::ranges::find(m_pending, access.isShared, [](const Request& each) { return each.site.isShared; });
    if (request == m_pending.end()) {
      const AccessSite site{access.line, operationOf(access.form), access.array, access.isShared, access.form.bytes};
      request = m_pending.insert(request, {site, access.warp});
    }
    request->lanes |= lanes;
    for (const unsigned lane : EachLane{lanes}) request->places[lane] = {access.array, access.offsets[lane]};
  }

  void flush() {
    for (const Request& request : m_pending) onRequest(request);
    m_pending.clear();
  }

  std::vector<Request> m_pending;  // Generic pointers may reach both memories in one instruction.
  std::size_t m_launch = 0;
  std::size_t m_lastLaunch = 0;
};

class TrafficCounter final : public RequestListener {
 public:
  TrafficCounter(const LaunchPlan& plan, std::size_t launches) : m_plan(plan), m_tallies(launches) {}

  std::vector<LaunchTraffic> results() const {
    std::vector<LaunchTraffic> results;
    for (const Tally& tally : m_tallies) {
      LaunchTraffic& traffic = results.emplace_back();
      for (const auto& [site, row] : tally.sites) traffic.sites.push_back({site, row.cost, row.costliest});
      traffic.threads = tally.threads;
      traffic.idleThreads = tally.threads - tally.workingThreads;
    }
    return results;
  }

 private:
  struct Row {
    Cost cost;
    WarpId costliest;
    std::uint64_t mostExcess = 0;
  };
  struct Tally {
    std::map<AccessSite, Row> sites;
    std::uint64_t threads = 0;
    std::uint64_t workingThreads = 0;
  };
  static constexpr unsigned kMostWarps = 32;

  void onRequest(const Request& request) override {
    const Cost cost = costOf(request);
    Row& row = m_tallies[launch()].sites[request.site];
    if (row.cost.requests == 0 || cost.excess() > row.mostExcess) {
      row.costliest = request.warp;
      row.mostExcess = cost.excess();
    }
    row.cost += cost;
  }

  void onBlockStarted() override { m_tallies[launch()].threads += m_plan.launches[launch()].block.volume(); }
  void onBlockFinished(std::uint64_t block) override { m_working.erase(block); }

  void onLanesWorked(WarpId warp, LaneMask lanes) override {
    LaneMask& known = m_working[warp.block].at(warp.firstThread / kWarpSize);
    m_tallies[launch()].workingThreads += std::popcount(lanes & ~known);
    known |= lanes;
  }

  const LaunchPlan& m_plan;
  std::vector<Tally> m_tallies;
  std::map<std::uint64_t, std::array<LaneMask, kMostWarps>> m_working;  // For each block under way.
};

class WarpFollower final : public RequestListener {
 public:
  WarpFollower(std::size_t launch, const AccessSite& site, WarpId warp)
      : m_wantedLaunch(launch), m_site(site), m_warp(warp) {}

  std::vector<Request> requests;

 private:
  void onRequest(const Request& request) override {
    if (launch() != m_wantedLaunch || request.site != m_site || request.warp.thread(0) != m_warp.thread(0)) return;
    requests.push_back(request);
    if (requests.size() == kMaxWarpRequests) throw HeardEnough();
  }

  void onBlockFinished(std::uint64_t block) override {
    if (launch() == m_wantedLaunch && block == m_warp.block) throw HeardEnough();
  }

  std::size_t m_wantedLaunch;
  AccessSite m_site;
  WarpId m_warp;
};

}  // namespace

std::vector<LaunchTraffic> countTraffic(const Run& run, std::optional<std::size_t> last, const std::stop_token& stop) {
  const std::size_t launches = last ? *last + 1 : run.launches.size();
  TrafficCounter counter(*run.plan, launches);
  if (launches > 0) counter.listen(run, launches - 1, stop);
  return counter.results();
}

std::vector<Request> requestsOf(const Run& run, std::size_t launch, const AccessSite& site, WarpId warp,
                                const std::stop_token& stop) {
  WarpFollower follower(launch, site, warp);
  follower.listen(run, launch, stop);
  return std::move(follower.requests);
}

}  // namespace gridlens
