#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/scenes/steps/stepped_block.hpp"
#include "core/session/session.hpp"
#include "core/session/shown_launch.hpp"

namespace gridlens::session {

/// The block most worth stepping through: that of the launch's first error or warning, else the first.
std::uint64_t blockToStep(const ShownLaunch& shown);

/// Runs a block of the launch again, step by step. `source` is the run's. Throws Error or Cancelled.
std::shared_ptr<const scenes::SteppedBlock> stepThrough(const ShownLaunch& shown, const Source& source,
                                                        std::uint64_t block, const std::stop_token& stop = {});

/// The launch's own code. Throws Error.
PtxListing ptxOf(const ShownLaunch& shown);

struct TraceRequest {
  std::size_t launch = 0;
  std::optional<Dim3> block;
  std::vector<std::string> watched;
  std::size_t mostSteps = Trace::kUsualSteps;
};

/// What `gridlens trace` says. Throws Error.
Answer trace(const Source& source, const RunOptions& options, const TraceRequest& request, Format format,
             const Progress& progress);

}  // namespace gridlens::session
