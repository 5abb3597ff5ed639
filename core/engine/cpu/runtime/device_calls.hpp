#pragma once

#include "core/engine/cpu/program.hpp"

namespace gridlens::cpu {

/// Carries out the printf, malloc, free or failed assert that ends `block`, lane by lane.
void callRuntime(const Context& context, const BasicBlock& block, LaneMask lanes);

}  // namespace gridlens::cpu
