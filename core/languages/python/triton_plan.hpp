#pragma once

#include <stop_token>

#include "core/directives/experiment.hpp"

namespace gridlens::python {

/// The plan of a Triton file with directives, or of a bare kernel. Throws Error or Cancelled.
LaunchPlan planTriton(const Source& source, const std::stop_token& stop);

}  // namespace gridlens::python
