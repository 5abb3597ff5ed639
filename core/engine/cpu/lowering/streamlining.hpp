#pragma once

#include "core/engine/cpu/lowering/registers.hpp"

namespace gridlens::cpu {

/// Speeds up the arithmetic of unoptimised code, before its registers are placed. Every access, branch and step stays,
/// and so does every op on a register that is not `isAlwaysSet`, so the checks see what they would have seen.
void streamline(Function& function, const std::vector<bool>& isAlwaysSet, RegisterAllocator& allocator);

}  // namespace gridlens::cpu
