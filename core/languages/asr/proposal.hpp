#pragma once

#include "core/base/error.hpp"
#include "core/languages/asr/directive_text.hpp"

namespace gridlens::asr {

/// `;@` lines for a tree that has none.
struct Proposal {
  std::string directives;
  std::map<std::string, std::vector<Bounds>> bounds;  // Of each buffer, since a directive holds no lower bound.
  std::vector<Diagnostic> warnings;                   // Where host code could not be followed.
};

/// Follows the host code to its GpuKernelLaunch statements, without running it. Launches are made up for the kernels
/// of `wanted` that it does not launch, and for all kernels if it launches none and `wanted` is empty. Throws Error.
Proposal propose(const Unit& unit, const std::vector<const Node*>& wanted);

}  // namespace gridlens::asr
