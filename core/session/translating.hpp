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

}  // namespace gridlens::session
