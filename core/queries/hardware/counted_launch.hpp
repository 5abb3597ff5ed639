#pragma once

#include <memory>
#include <vector>

#include "core/model/divergence.hpp"
#include "core/model/hosted_run.hpp"
#include "core/queries/hardware/traffic.hpp"

namespace gridlens {

/// A launch with its traffic and divergence. One that host code made is the only launch of a run of its own.
struct CountedLaunch {
  std::shared_ptr<const Run> run;
  std::size_t launch = 0;  // Within `run`.
  std::size_t number = 0;  // As the report counts launches.
  LaunchTraffic traffic;
  Divergence divergence;
};

// `source` is the run's. Both throw Error or Cancelled.
std::vector<CountedLaunch> countLaunches(const Run& run, const Source& source, const std::stop_token& stop = {});
/// Only those that were captured.
std::vector<CountedLaunch> countLaunches(const HostedRun& hosted, const Source& source,
                                         const std::stop_token& stop = {});

}  // namespace gridlens
