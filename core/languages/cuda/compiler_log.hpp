#pragma once

#include <string>
#include <string_view>

#include "core/languages/cuda/compiled.hpp"

namespace gridlens::cuda {

/// Turns NVRTC's log into `diagnostics` and `instanceErrors`. `file` is the user's own name for the first source.
/// An error in a header also gets the line of that file which led to it. Warnings in libraries are dropped.
void readCompilerLog(std::string_view log, const std::string& file, Compiled& into);

}  // namespace gridlens::cuda
