#pragma once

#include <string>

#include "core/engine/cpu/decoder.hpp"

namespace gridlens::cpu {

/// Names the feature as users know it, where there is one, and the instruction.
std::string refusalText(const Unsupported& refusal);

}  // namespace gridlens::cpu
