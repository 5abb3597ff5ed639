#pragma once

#include <stop_token>
#include <vector>

#include "core/model/run.hpp"

// Kernels as the compiler made them, with no checks. Only for those known to be sound: a stray write lands in another
// buffer. Everything throws Error or Cancelled.

namespace gridlens::gpu {

/// The seconds between two CUDA events around one launch.
struct LaunchTime {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  unsigned runs = 0;
};

/// Runs all the launches several times to warm up, and then 5 to 21 times more, each time from the first values.
std::vector<LaunchTime> timeLaunches(const LaunchPlan& plan, const RunOptions& options,
                                     const std::stop_token& stop = {});

/// Runs all the launches once, and gives one buffer's contents.
Bytes runUnchecked(const LaunchPlan& plan, std::size_t buffer, const std::stop_token& stop = {});

}  // namespace gridlens::gpu
