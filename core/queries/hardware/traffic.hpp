#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/traffic.hpp"

// Memory traffic, counted by a replay so that a run which does not ask for it pays nothing. Each function throws Error
// or Cancelled.

namespace gridlens {

/// One for each of the run's launches, up to and with `last`.
std::vector<LaunchTraffic> countTraffic(const Run& run, std::optional<std::size_t> last = {},
                                        const std::stop_token& stop = {});

inline constexpr std::size_t kMaxWarpRequests = 4096;

/// The requests that one warp makes at a site, in order: the first kMaxWarpRequests of them.
std::vector<Request> requestsOf(const Run& run, std::size_t launch, const AccessSite& site, WarpId warp,
                                const std::stop_token& stop = {});

}  // namespace gridlens
