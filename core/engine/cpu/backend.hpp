#pragma once

#include <memory>
#include <stop_token>

#include "core/engine/checks/observer.hpp"
#include "core/model/run.hpp"

namespace gridlens::cpu {

class CodeCache;

/// Runs the plan with every check on. Fills in the run's backend, checks, launches, arrays and worded findings.
/// Throws Error, TooLarge or Cancelled.
Run execute(std::shared_ptr<const LaunchPlan> plan, const RunOptions& options, const std::stop_token& stop,
            const Progress& progress = {}, CodeCache* code = nullptr);

/// Runs the plan with the checks off, in the order that defines its results.
void replay(const LaunchPlan& plan, const RunOptions& options, Observer& observer, const std::stop_token& stop,
            const Progress& progress);

}  // namespace gridlens::cpu
