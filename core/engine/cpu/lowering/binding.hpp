#pragma once

#include "core/engine/cpu/layout.hpp"
#include "core/engine/cpu/program.hpp"

namespace gridlens::cpu {

/// Where each parameter of a kernel lies in Program::parameters, and last where they end.
std::vector<std::uint64_t> parameterOffsetsOf(const ptx::Function& kernel);

}  // namespace gridlens::cpu
