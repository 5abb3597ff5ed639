#pragma once

#include "core/model/launch_sketch.hpp"
#include "core/model/plan.hpp"

namespace gridlens {

/// Reads a launch in any notation that `translate` writes. Its sizes may use the names of `settings` (NAME=VALUE).
/// Throws an Error with no place.
LaunchSketch readLaunch(std::string_view text, const std::vector<std::string>& settings = {});

/// With the names of the kernel's parameters for its arguments.
LaunchSketch sketchOf(const Launch& launch);

}  // namespace gridlens
