#pragma once

#include <stop_token>

#include "core/engine/checks/observer.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// Runs the plan on the CPU with the checks off, telling `observer` what happens. With a finished run's plan and
/// options it is that run again, step for step. Several replays may go on at once. Throws Error or Cancelled.
void replay(const LaunchPlan& plan, const RunOptions& options, Observer& observer, const std::stop_token& stop = {},
            const Progress& progress = {});

}  // namespace gridlens
