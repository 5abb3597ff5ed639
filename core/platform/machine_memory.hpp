#pragma once

#include <cstdint>

namespace gridlens {

/// The machine's memory, or what its container or `ulimit` allows if that is less.
std::uint64_t machineMemory();

/// Throws std::bad_alloc if hardly any is free. The system itself would give more, and then kill the process.
void requireFreeMemory();

}  // namespace gridlens
