#pragma once

#include <future>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/model/run.hpp"

namespace gridlens::gpu {

/// Why no kernel can run on a GPU here, or nothing if one can. Asked of the worker once.
std::optional<std::string> whyUnavailable();
/// Throws an Error that gives that reason.
void requireDevice();
/// Starts the driver and the context, which take about as long as a compile. Failures wait for the first real use.
std::future<void> warmUp();

/// As Source::architecture: compile for this machine's GPU.
inline constexpr int kPresentArchitecture = 0;
/// That GPU's compute capability, if it is older than `usual`. A newer one's driver compiles the PTX for it.
int presentArchitecture(int usual);

/// Runs the plan with its PTX instrumented, in the worker process. Fills in the run's backend, checks, launches,
/// arrays and worded findings. Throws Error or Cancelled.
Run execute(std::shared_ptr<const LaunchPlan> plan, const RunOptions& options, const std::stop_token& stop,
            const Progress& progress = {});

}  // namespace gridlens::gpu
