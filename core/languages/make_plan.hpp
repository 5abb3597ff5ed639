#pragma once

#include <memory>
#include <stop_token>

#include "core/directives/experiment.hpp"
#include "core/languages/cuda/value_taps/value_taps.hpp"
#include "core/model/plan.hpp"

namespace gridlens {

/// Reads the directives, compiles the source and fills the buffers. Compiles are cached for the whole process, so
/// changing a tuple or a constant costs none. Safe to call from several threads. Throws Error or Cancelled.
std::shared_ptr<const LaunchPlan> makePlan(const Source& source, const std::stop_token& stop = {});

/// makePlan for unoptimised code, with as many taps as will compile. Throws Error or Cancelled.
cuda::TappedPlan makeTappedPlan(Source source, const std::stop_token& stop = {});

}  // namespace gridlens
