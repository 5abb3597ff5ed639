#pragma once

#include "core/engine/gpu/occupancy_protocol.hpp"

namespace gridlens::worker {

/// Needs no GPU.
gpu::OccupancyAnswer calculateOccupancy(const gpu::OccupancyRequest& request);

/// The limits of the GPU that kernels would run on.
gpu::DeviceAnswer describeDevice();

}  // namespace gridlens::worker
