#pragma once

#include <optional>
#include <stop_token>

#include "core/model/occupancy.hpp"
#include "core/model/plan.hpp"

namespace gridlens {

// These throw Error or Cancelled.

/// With the registers and shared memory that the assembler gives the launch's kernel on this device.
gpu::BlockDemand demandOf(const LaunchPlan& plan, std::size_t launch, const DeviceProfile& device,
                          const std::stop_token& stop = {});

/// `mostThreads` ends the curve before the device's limit.
LaunchOccupancy studyOccupancy(const DeviceProfile& device, const gpu::BlockDemand& demand,
                               const std::optional<Dim3>& grid, std::optional<Count> mostThreads = {},
                               const std::stop_token& stop = {});
LaunchOccupancy studyOccupancy(const LaunchPlan& plan, std::size_t launch, const DeviceProfile& device,
                               const std::stop_token& stop = {});

/// What the kernel's __launch_bounds__ or required block allows.
std::optional<Count> mostThreadsOf(const LaunchPlan& plan, std::size_t launch);

}  // namespace gridlens
