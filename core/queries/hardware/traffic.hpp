#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/model/run.hpp"
#include "core/queries/hardware/request.hpp"

// Memory traffic, counted by a replay so that a run which does not ask for it pays nothing. Each function throws Error
// or Cancelled.

namespace gridlens {

struct SiteTraffic {
  AccessSite site;
  Cost cost;
  WarpId costliest;  // The first warp to make the request that is furthest above its least.
};

struct LaunchTraffic {
  std::vector<SiteTraffic> sites;  // Sorted.
  std::uint64_t threads = 0;       // Of the blocks that ran.
  std::uint64_t idleThreads = 0;   // They touched no memory but their own.

  Cost total(bool isShared) const;
  Cost total(bool isShared, Operation operation) const;
  double idleShare() const { return threads == 0 ? 0 : static_cast<double>(idleThreads) / threads; }
  /// The site with the most excess, on `line` unless that is 0. Null if there is none.
  const SiteTraffic* mostWasteful(int line = 0) const;
};

/// One for each of the run's launches, up to and with `last`.
std::vector<LaunchTraffic> countTraffic(const Run& run, std::optional<std::size_t> last = {},
                                        const std::stop_token& stop = {});

inline constexpr std::size_t kMaxWarpRequests = 4096;

/// The requests that one warp makes at a site, in order: the first kMaxWarpRequests of them.
std::vector<Request> requestsOf(const Run& run, std::size_t launch, const AccessSite& site, WarpId warp,
                                const std::stop_token& stop = {});
/// The index of the first with the most excess; 0 if there are none.
std::size_t costliestOf(const std::vector<Request>& requests);

}  // namespace gridlens
