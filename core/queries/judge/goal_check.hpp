#pragma once

#include <stop_token>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens {

/// Adds a missed-goal finding wherever a launch falls short of an `expect sectors <= 4` or its kin. Costs nothing
/// where the source has none. Unoptimised code is not held to them. Throws Error or Cancelled.
void checkGoals(Run& run, const Source& source, const std::stop_token& stop);

}  // namespace gridlens
