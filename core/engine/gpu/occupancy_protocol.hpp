#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/model/device.hpp"

// The bodies of Task::Occupancy and Task::DescribeDevice.

namespace gridlens::gpu {

/// What the assembler gave a kernel.
struct KernelResources {
  unsigned registers = 0;  // For each thread.
  unsigned barriers = 1;
  std::uint64_t staticSharedBytes = 0;
  std::uint64_t stackBytes = 0;  // For each thread, spills included.
  std::uint64_t spilledBytes = 0;
};

/// What one block takes of a multiprocessor.
struct BlockDemand {
  std::uint64_t threads = 0;
  KernelResources kernel;
  std::uint64_t dynamicSharedBytes = 0;
  bool optsIn = false;  // To more shared memory than DeviceProfile::sharedBytesPerBlock.
};

enum class Resource : std::uint8_t { Warps, Registers, SharedMemory, Blocks, Barriers };
inline constexpr std::array kResources{Resource::Warps, Resource::Registers, Resource::SharedMemory, Resource::Blocks,
                                       Resource::Barriers};

/// How many blocks one multiprocessor holds at once.
struct Occupancy {
  static constexpr unsigned kUnlimited = 0x7fff'ffff;

  unsigned blocks = 0;
  unsigned warps = 0;
  double share = 0;  // Of the warps that a multiprocessor can hold.
  std::array<unsigned, kResources.size()> allowed{};
  std::uint64_t registersPerBlock = 0;  // As allocated: rounded up, and with the driver's reserve.
  std::uint64_t sharedBytesPerBlock = 0;

  /// The blocks that would fit if only this resource counted.
  unsigned allowedBy(Resource resource) const { return allowed[static_cast<std::size_t>(resource)]; }
  bool isLimitedBy(Resource resource) const { return allowedBy(resource) == blocks; }
};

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
