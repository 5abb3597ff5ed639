#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/engine/gpu/occupancy_protocol.hpp"
#include "core/model/plan.hpp"

namespace gridlens {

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
