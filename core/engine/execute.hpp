#pragma once

#include <memory>
#include <stop_token>

#include "core/model/run.hpp"

namespace gridlens {

/// Runs every launch on the chosen backend with all its checks. Findings come sorted, worded and with waivers
/// applied, but without hints (core/advice). Throws Error, TooLarge or Cancelled.
Run execute(std::shared_ptr<const LaunchPlan> plan, const RunOptions& options = {}, const std::stop_token& stop = {});

}  // namespace gridlens
