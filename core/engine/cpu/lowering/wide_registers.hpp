#pragma once

#include "core/ptx/module.hpp"

namespace gridlens::cpu {

/// Turns each .b128 register into a vector of two 64-bit ones, and the moves, loads, stores and atomics on it into
/// their .v2.b64 forms. The body keeps its length and order.
void splitWideRegisters(ptx::Function& function);

}  // namespace gridlens::cpu
