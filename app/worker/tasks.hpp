#pragma once

#include "core/engine/gpu/device_protocol.hpp"

namespace gridlens::worker {

/// Gives up, with no PTX, once `isStale` returns true.
gpu::CompileAnswer compile(const gpu::CompileRequest& request, bool (*isStale)());

const gpu::GpuSearch& findGpus();

gpu::DeviceReply useDevice(gpu::DeviceRequest request);

}  // namespace gridlens::worker
