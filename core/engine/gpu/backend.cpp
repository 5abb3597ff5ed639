#include "core/engine/gpu/backend.hpp"

#include <algorithm>

#include "core/engine/gpu/checked_run.hpp"
#include "core/engine/gpu/device.hpp"

namespace gridlens::gpu {

std::optional<std::string> whyUnavailable() {
  const std::string& problem = searchForGpus().problem;
  return problem.empty() ? std::nullopt : std::optional(problem);
}

void requireDevice() { chosenGpu(); }

std::future<void> warmUp() {
  return std::async(std::launch::async, [] { const Device device(0, {}, {}); });
}

int presentArchitecture(int usual) { return whyUnavailable() ? usual : std::min(usual, chosenGpu().computeCapability); }

Run execute(std::shared_ptr<const LaunchPlan> plan, const RunOptions& options, const std::stop_token& stop,
            const Progress& progress) {
  return CheckedRun(std::move(plan), options, stop).finish(progress);
}

}  // namespace gridlens::gpu
