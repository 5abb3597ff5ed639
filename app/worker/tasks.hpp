#pragma once

#include "core/compiler/parse_protocol.hpp"
#include "core/engine/gpu/device_protocol.hpp"

namespace gridlens::worker {

/// Gives up, with no PTX, once `isStale` returns true.
CompileAnswer compile(const CompileRequest& request, bool (*isStale)());

syntax::ParseAnswer parseSource(const syntax::ParseRequest& request);

const gpu::GpuSearch& findGpus();

gpu::DeviceReply useDevice(gpu::DeviceRequest request);

}  // namespace gridlens::worker
