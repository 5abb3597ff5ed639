#pragma once

#include <stop_token>

#include "core/model/run.hpp"
#include "core/model/source.hpp"
#include "core/model/trace.hpp"

namespace gridlens {

struct TraceQuery {
  std::size_t launch = 0;
  std::uint64_t block = 0;
  std::size_t mostSteps = Trace::kUsualSteps;
};

/// Runs one block of a finished run of `source` again, as it is written. Throws Error or Cancelled.
Trace traceBlock(const Source& source, const Run& run, const TraceQuery& query, const std::stop_token& stop = {},
                 const Progress& progress = {});

}  // namespace gridlens
