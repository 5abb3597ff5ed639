#pragma once

#include <cstdint>

namespace gridlens {

/// The machine's memory, or its container's if that is less.
std::uint64_t machineMemory();

/// Throws std::bad_alloc if hardly any is free. The system itself would give more, and then kill the process.
void requireFreeMemory();

}  // namespace gridlens
