#pragma once

#include <memory>
#include <stop_token>

#include "core/model/run.hpp"
#include "core/model/source.hpp"
#include "core/queries/judge/launch_cache.hpp"

namespace gridlens {

/// Runs the plan on the CPU, and each launch again as its source is written: unoptimised, with undefined values and
/// rows followed. Values are those of the plan's own code, and findings those of both. Throws as cpu::execute does.
Run executeAsWrittenToo(const Source& source, const std::shared_ptr<const LaunchPlan>& plan, const RunOptions& options,
                        const std::stop_token& stop, const Progress& progress, LaunchCache& cache);

}  // namespace gridlens
