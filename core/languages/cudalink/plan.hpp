#pragma once

#include <stop_token>

#include "core/languages/cuda/notes/notes.hpp"

namespace gridlens::cudalink {

/// Evaluates a Mathematica snippet and compiles its kernels. Where a call needs the result of another, that one is
/// run here. With `notes`, the kernels report to `explain`. Throws Error or Cancelled.
LaunchPlan makePlan(const Source& source, const std::stop_token& stop, std::vector<cuda::Note>* notes = nullptr);

}  // namespace gridlens::cudalink
