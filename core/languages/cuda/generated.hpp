#pragma once

#include "core/languages/cuda/compiled.hpp"
#include "core/languages/cuda/value_taps/value_taps.hpp"

// For front ends that turn the user's text into CUDA C++. The generated Source has the user's file name, and its
// `#line N` directives name the user's lines.

namespace gridlens::cuda {

/// Throws an Error with the compiler's complaints, or Cancelled.
std::shared_ptr<const Compiled> compileGenerated(const Source& generated, const std::stop_token& stop);
/// The same with taps for `explain`, or with none if they do not compile.
std::shared_ptr<const Compiled> compileWithTaps(const Source& generated, std::vector<ValueTap>& taps,
                                                const std::stop_token& stop);

/// A plan with the module, its variables and the compiler's warnings, but no buffers or launches.
LaunchPlan planOfGenerated(const Source& original, const Source& generated, const Compiled& compiled);

}  // namespace gridlens::cuda
