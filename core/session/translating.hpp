#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/launch_sketch.hpp"
#include "core/model/plan.hpp"

namespace gridlens::session {

// A launch in each notation that gridlens writes.

std::vector<Translation> translationsOf(const Launch& launch);
/// `written` is in any of them, and its sizes may use the names of `settings` (NAME=VALUE). Throws Error.
std::vector<Translation> translationsOf(std::string_view written, const std::vector<std::string>& settings);

/// For a launch that was pasted without its kernel, a line on each part of its notation. Empty for any other launch.
std::vector<std::string> notationOf(const LaunchPlan& plan, std::size_t launch);

}  // namespace gridlens::session
