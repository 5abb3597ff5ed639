#pragma once

#include <span>
#include <string>

#include "core/engine/gpu/fault_reader.hpp"

namespace gridlens::gpu {

/// Formats a launch's print log, block by block as the CPU executor does. Bad strings go to `faults`.
std::string printedText(std::span<const std::byte> log, const Control& control, FaultReader& faults);

}  // namespace gridlens::gpu
