#pragma once

#include <stop_token>

#include "core/advice/sweep/axis.hpp"

namespace gridlens {

/// Reads each of `varied` with parseSweepAxis. Throws Error or Cancelled.
Sweep planSweep(const Source& source, const std::vector<std::string>& varied, const std::stop_token& stop = {});

/// Runs the cases side by side on `options.jobs` cores; the result does not depend on how many.
/// A value that the directives cannot take is a failing case. Throws Cancelled, or an Error if
/// the source does not compile or a case cannot be run faithfully.
Sweep runSweep(const Source& source, Sweep sweep, const RunOptions& options = {}, const std::stop_token& stop = {},
               const CaseListener& listener = {});

/// Throws Cancelled, or an Error as runSweep does.
SweepCase runCase(const Source& source, std::vector<Setting> settings, const RunOptions& options,
                  const std::stop_token& stop = {});

}  // namespace gridlens
