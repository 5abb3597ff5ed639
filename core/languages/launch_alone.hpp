#pragma once

#include <string>
#include <vector>

#include "core/model/plan.hpp"

namespace gridlens {

class Frontend;

/// For a launch that was pasted without its kernel. The diagnostic kernel runs in that one's place.
const Frontend& launchAloneFrontend();

/// For such a launch, a line on each part of its notation. Empty for any other launch.
std::vector<std::string> explainNotation(const LaunchPlan& plan, std::size_t launch);

}  // namespace gridlens
