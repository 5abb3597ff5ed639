#pragma once

#include "core/languages/host.hpp"

namespace gridlens::program {

/// CUDA C++ with a `main`, and with neither directives nor --launch.
bool isWholeProgram(const Source& source);

/// Builds it with nvcc. Throws Error or Cancelled.
Host makeHost(const Source& source, const std::stop_token& stop);

}  // namespace gridlens::program
