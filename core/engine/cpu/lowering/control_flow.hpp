#pragma once

#include <cstdint>
#include <vector>

#include "core/ptx/module.hpp"

namespace gridlens::cpu {

/// A run of instructions that is entered at its start and may pause or branch only at its last.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;  // The empty stretch at the body's end stands for falling off it.
};

/// The reachable stretches, in the order that Function::blocks describes. PTX's own layout is not that order.
std::vector<Stretch> orderedStretches(const ptx::Function& function);

}  // namespace gridlens::cpu
