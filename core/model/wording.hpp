#pragma once

#include <string>

#include "core/model/run.hpp"

namespace gridlens {

/// As its language writes it, less the arguments: "add<<<4, 256>>>", "add[4, 256]" or "add[(4,)](num_warps=4)".
std::string spellingOf(const Launch& launch);

/// A finding about a whole buffer or launch is shown at that directive.
int lineToShow(const Finding& finding, const LaunchPlan& plan);

/// For a run with `findingsOmitted`.
std::string omissionText(const Run& run);

/// A sentence: "Looked for bad addresses, races and …".
std::string checksText(const Run& run);
/// What this run does not show, a clause for each: Run::unchecked, and what follows from its checks and its plan.
std::vector<std::string> uncheckedOf(const Run& run);

}  // namespace gridlens
