#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/gpu/occupancy_protocol.hpp"
#include "core/ptx/module.hpp"

// All of this is asked of the worker, and throws Error or Cancelled. Only the present device needs a GPU.

namespace gridlens::gpu {

/// Assembles one kernel for the device with NVRTC. Answers are cached.
KernelResources resourcesOf(const ptx::Module& module, const std::string& entry, const DeviceProfile& device,
                            const std::stop_token& stop = {});

/// NVIDIA's occupancy calculator, for each demand. A block has at least one thread.
std::vector<Occupancy> occupancyOf(const DeviceProfile& device, std::vector<BlockDemand> demands,
                                   const std::stop_token& stop = {});

inline constexpr std::string_view kPresentDevice = "present";

/// A profile by its id, or with kPresentDevice the limits that this machine's GPU reports.
const DeviceProfile& resolveDevice(std::string_view id);

}  // namespace gridlens::gpu
