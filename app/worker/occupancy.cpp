#include "app/worker/occupancy.hpp"

#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <optional>

#include "app/worker/tasks.hpp"
#include "core/base/lanes.hpp"

namespace gridlens::worker {
namespace {

// The calculator multiplies in ints. Each of these is past every device's limit, and still overflows nothing.
constexpr std::uint64_t kMostThreads = 1 << 12;
constexpr unsigned kMostRegisters = 1 << 10;
constexpr std::uint64_t kMostSharedBytes = 1 << 28;

cudaOccDeviceProp propertiesOf(const DeviceProfile& device) {
  cudaOccDeviceProp properties;
  properties.computeMajor = device.computeCapability / 10;
  properties.computeMinor = device.computeCapability % 10;
  properties.maxThreadsPerBlock = device.threadsPerBlock;
  properties.maxThreadsPerMultiprocessor = device.threadsPerMultiprocessor;
  properties.regsPerBlock = device.registersPerBlock;
  properties.regsPerMultiprocessor = device.registersPerMultiprocessor;
  properties.warpSize = kWarpSize;
  properties.sharedMemPerBlock = device.sharedBytesPerBlock;
  properties.sharedMemPerMultiprocessor = device.sharedBytesPerMultiprocessor;
  properties.numSms = device.multiprocessors;
  properties.sharedMemPerBlockOptin = device.sharedBytesByOptIn;
  properties.reservedSharedMemPerBlock = device.reservedSharedBytes;
  return properties;
}

std::optional<gpu::Occupancy> calculate(const DeviceProfile& device, const gpu::BlockDemand& demand) {
  const cudaOccDeviceProp properties = propertiesOf(device);
  const std::uint64_t threads = std::min(demand.threads, kMostThreads);
  const std::uint64_t dynamicBytes = std::min(demand.dynamicSharedBytes, kMostSharedBytes);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = properties.maxThreadsPerBlock;
  kernel.numRegs = std::min(demand.kernel.registers, kMostRegisters);
  kernel.sharedSizeBytes = std::min(demand.kernel.staticSharedBytes, kMostSharedBytes);
  kernel.numBlockBarriers = demand.kernel.barriers;
  kernel.shmemLimitConfig = demand.optsIn ? FUNC_SHMEM_LIMIT_OPTIN : FUNC_SHMEM_LIMIT_DEFAULT;
  kernel.maxDynamicSharedSizeBytes = dynamicBytes;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, threads, dynamicBytes) !=
      CUDA_OCC_SUCCESS)
    return std::nullopt;

  gpu::Occupancy occupancy{.blocks = static_cast<unsigned>(result.activeBlocksPerMultiprocessor)};
  occupancy.warps = occupancy.blocks * ((threads + kWarpSize - 1) / kWarpSize);
  occupancy.share = static_cast<double>(occupancy.warps * kWarpSize) / device.threadsPerMultiprocessor;
  std::ranges::copy(std::array{result.blockLimitWarps, result.blockLimitRegs, result.blockLimitSharedMem,
                               result.blockLimitBlocks, result.blockLimitBarriers},
                    occupancy.allowed.begin());
  occupancy.registersPerBlock = result.allocatedRegistersPerBlock;
  occupancy.sharedBytesPerBlock = result.allocatedSharedMemPerBlock;
  return occupancy;
}

Dim3 sizeOf(const int* axes) {
  Dim3 size;
  for (int axis = 0; axis < 3; ++axis) size[axis] = axes[axis];
  return size;
}

}  // namespace

gpu::OccupancyAnswer calculateOccupancy(const gpu::OccupancyRequest& request) {
  gpu::OccupancyAnswer answer;
  for (const gpu::BlockDemand& demand : request.demands) {
    const auto occupancy = calculate(request.device, demand);
    if (!occupancy) return {};
    answer.results.push_back(*occupancy);
  }
  return answer;
}

gpu::DeviceAnswer describeDevice() {
  cudaDeviceProp found{};
  if (const cudaError_t error = cudaGetDeviceProperties(&found, static_cast<int>(findGpus().chosen));
      error != cudaSuccess)
    return {.error = cudaGetErrorString(error)};
  gpu::DeviceMessage device;
  device.name = found.name;
  device.computeCapability = 10 * found.major + found.minor;
  device.multiprocessors = found.multiProcessorCount;
  device.threadsPerMultiprocessor = found.maxThreadsPerMultiProcessor;
  device.blocksPerMultiprocessor = found.maxBlocksPerMultiProcessor;
  device.threadsPerBlock = found.maxThreadsPerBlock;
  device.maxBlock = sizeOf(found.maxThreadsDim);
  device.maxGrid = sizeOf(found.maxGridSize);
  device.sharedBytesPerBlock = found.sharedMemPerBlock;
  device.sharedBytesByOptIn = found.sharedMemPerBlockOptin;
  device.sharedBytesPerMultiprocessor = found.sharedMemPerMultiprocessor;
  device.reservedSharedBytes = found.reservedSharedMemPerBlock;
  device.registersPerBlock = found.regsPerBlock;
  device.registersPerMultiprocessor = found.regsPerMultiprocessor;
  return {device};
}

}  // namespace gridlens::worker
