#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "core/model/occupancy.hpp"

// The bodies of Task::Occupancy and Task::DescribeDevice.

namespace gridlens::gpu {

struct DeviceMessage : DeviceProfile {
  auto fields() {
    return std::tie(id, name, computeCapability, multiprocessors, threadsPerMultiprocessor, blocksPerMultiprocessor,
                    threadsPerBlock, maxBlock, maxGrid, sharedBytesPerBlock, sharedBytesByOptIn,
                    sharedBytesPerMultiprocessor, reservedSharedBytes, registersPerBlock, registersPerMultiprocessor);
  }
};

struct DeviceAnswer {
  DeviceMessage device;
  std::string error;

  auto fields() { return std::tie(device, error); }
};

struct OccupancyRequest {
  DeviceMessage device;
  std::vector<BlockDemand> demands;

  auto fields() { return std::tie(device, demands); }
};

struct OccupancyAnswer {
  std::vector<Occupancy> results;  // One for each demand; none if the calculator does not know the device.

  auto fields() { return std::tie(results); }
};

}  // namespace gridlens::gpu
