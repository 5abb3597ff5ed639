#include "core/queries/hardware/launch_occupancy.hpp"

#include <algorithm>

#include "core/base/lanes.hpp"
#include "core/engine/gpu/occupancy.hpp"
#include "core/model/resumption.hpp"

namespace gridlens {

gpu::BlockDemand demandOf(const LaunchPlan& plan, std::size_t launch, const DeviceProfile& device,
                          const std::stop_token& stop) {
  const Launch& launched = plan.launches.at(launch);
  try {
    return {.threads = static_cast<std::uint64_t>(std::min<Count>(launched.block.volume(), ~std::uint64_t{0})),
            .kernel = gpu::resourcesOf(*plan.module, launched.entry, device, stop),
            .dynamicSharedBytes = launched.sharedBytes,
            .optsIn = plan.resumed && plan.resumed->dynamicSharedLimit};
  } catch (const Error& error) {
    throw Error(error.diagnostics().front().message, plan.file, launched.line);
  }
}

std::optional<Count> mostThreadsOf(const LaunchPlan& plan, std::size_t launch) {
  const ptx::Function* kernel = plan.module->findFunction(plan.launches.at(launch).entry);
  if (!kernel) return std::nullopt;
  const auto& bound = kernel->requiredThreads ? kernel->requiredThreads : kernel->maxThreads;
  return bound ? std::optional(Dim3{(*bound)[0], (*bound)[1], (*bound)[2]}.volume()) : std::nullopt;
}

LaunchOccupancy studyOccupancy(const DeviceProfile& device, const gpu::BlockDemand& demand,
                               const std::optional<Dim3>& grid, std::optional<Count> mostThreads,
                               const std::stop_token& stop) {
  const Count most = std::min<Count>(device.threadsPerBlock, mostThreads.value_or(device.threadsPerBlock));
  std::vector demands{demand};
  for (std::uint64_t threads = kWarpSize; threads <= most; threads += kWarpSize)
    demands.emplace_back(demand).threads = threads;
  const std::vector<gpu::Occupancy> results = gpu::occupancyOf(device, demands, stop);

  LaunchOccupancy study{.device = &device, .demand = demand, .occupancy = results.front()};
  for (std::size_t each = 1; each < demands.size(); ++each)
    study.curve.push_back({demands[each].threads, results[each]});
  if (demand.threads > most) {  // The calculator does not know of launch bounds.
    gpu::Occupancy& none = study.occupancy;
    none.share = none.blocks = none.warps = none.allowed[static_cast<std::size_t>(gpu::Resource::Warps)] = 0;
  }
  if (grid && study.occupancy.blocks > 0 && !checkLaunch(device, *grid, {}))
    study.waves = Waves{grid->volume(), std::uint64_t{study.occupancy.blocks} * device.multiprocessors};
  return study;
}

LaunchOccupancy studyOccupancy(const LaunchPlan& plan, std::size_t launch, const DeviceProfile& device,
                               const std::stop_token& stop) {
  LaunchOccupancy study = studyOccupancy(device, demandOf(plan, launch, device, stop), plan.launches[launch].grid,
                                         mostThreadsOf(plan, launch), stop);
  study.kernel = plan.launches[launch].kernel;
  return study;
}

}  // namespace gridlens
