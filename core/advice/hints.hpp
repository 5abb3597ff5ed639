#pragma once

#include <stop_token>

#include "core/directives/experiment.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// Gives each finding the likely cause for which there is evidence, and stays silent otherwise. It may run the
/// experiment again with a suspected cause put right. It also calls addLostElements. `source` is the run's
/// own. Throws Error or Cancelled.
void addHints(Run& run, const Source& source, const std::stop_token& stop = {}, const Progress& progress = {});

}  // namespace gridlens
