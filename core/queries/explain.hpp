#pragma once

#include <stop_token>

#include "core/directives/experiment.hpp"
#include "core/model/explanation.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// Answers by replaying the unoptimised code. Throws Error (no such buffer or thread) or Cancelled.
Explanation explain(const Source& source, const RunOptions& options, const Question& question,
                    const std::stop_token& stop = {}, const Progress& progress = {});

}  // namespace gridlens
