#pragma once

#include <stop_token>

#include "core/languages/asr/kernel_code.hpp"

namespace gridlens::asr {

/// Translates the launched kernels of LFortran's ASR text to CUDA C++ and compiles that. With `notes`, the kernels
/// report to `explain`. Throws Error or Cancelled.
LaunchPlan makePlan(const Source& source, const std::stop_token& stop, std::vector<cuda::Note>* notes = nullptr);

/// Every kernel as Fortran-like text. One that cannot be translated becomes a comment that says why. Throws Error.
std::vector<ListedLine> listKernels(const Source& source);

}  // namespace gridlens::asr
