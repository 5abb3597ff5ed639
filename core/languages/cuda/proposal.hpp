#pragma once

#include <string>
#include <vector>

#include "core/languages/cuda/compiled.hpp"
#include "core/languages/cuda/outline.hpp"

namespace gridlens::cuda {

/// An instance of each kernel template whose arguments can be made up, such as `reduce<float, 256>`.
std::vector<std::string> proposeInstances(const SourceFiles& sources, const Outline& outline);

/// Directives that run each of the kernels, with buffers and constants named after their parameters.
/// A kernel that takes what no directive can give is left out.
std::string proposeDirectives(const SourceFiles& sources, const Outline& outline, const Compiled& compiled,
                              const std::vector<Kernel>& kernels, const SourceConstants& constants);

}  // namespace gridlens::cuda
