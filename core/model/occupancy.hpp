#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/device.hpp"

namespace gridlens {

namespace gpu {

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

}  // namespace gpu

/// A grid as rounds of as many blocks as the device holds at once.
struct Waves {
  Count blocks = 0;
  std::uint64_t blocksPerWave = 0;

  Count count() const { return (blocks + blocksPerWave - 1) / blocksPerWave; }
  std::uint64_t blocksInLast() const { return blocks - (count() - 1) * blocksPerWave; }
  double lastShare() const { return static_cast<double>(blocksInLast()) / blocksPerWave; }
};

struct LaunchOccupancy {
  struct Point {
    std::uint64_t threads = 0;
    gpu::Occupancy occupancy;
  };

  const DeviceProfile* device = nullptr;
  std::string kernel;  // Empty where the numbers were given without one.
  gpu::BlockDemand demand;
  gpu::Occupancy occupancy;
  std::vector<Point> curve;    // For each whole number of warps that the kernel may have, all else staying the same.
  std::optional<Waves> waves;  // Where there is a legal grid and a block fits.
};

}  // namespace gridlens
