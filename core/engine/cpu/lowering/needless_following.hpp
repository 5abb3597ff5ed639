#pragma once

#include <span>

#include "core/engine/cpu/program.hpp"

namespace gridlens::cpu {

/// Removes the ops that follow registers which no run can find undefined: those that are set on every path, from
/// values that never came out of memory, a call, a shuffle or a division. Most of an address's arithmetic is such.
/// Gives, by number, whether a register is one of them.
std::vector<bool> dropNeedlessFollowing(Function& function, std::span<const MemoryOp> memoryOps);

}  // namespace gridlens::cpu
