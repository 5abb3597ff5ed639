#pragma once

#include <stop_token>

#include "core/languages/cuda/notes/notes.hpp"
#include "core/model/plan.hpp"

namespace gridlens::cuda {

/// With `notes`, the kernels report to `explain`, in as many places as will compile. Throws Error or Cancelled.
LaunchPlan makePlan(const Source& source, const std::stop_token& stop, std::vector<Note>* notes = nullptr);

}  // namespace gridlens::cuda
