#pragma once

#include <stop_token>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens {

/// Holds the findings that the optimiser may have caused or moved against a run of the unoptimised code.
///
/// It turns `if (t == 0) v = total;` into a load by every thread and a selection, and widens three neighbouring loads
/// into four. Such a load may race or come too early though the source is right, and its finding is dropped. It also
/// hoists, sinks and merges accesses, which then carry another statement's line, and theirs is put back.
void undoOptimiserEffects(Run& run, const Source& source, const std::stop_token& stop);

}  // namespace gridlens
