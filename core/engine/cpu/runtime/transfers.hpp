#pragma once

#include "core/engine/cpu/program.hpp"

namespace gridlens::cpu {

/// An atomic's values are its result and its two operands.
Transfer transferFor(AccessKind kind, ptx::Type type, std::size_t components);

/// An atomic of 128 bits. Its values are two halves of what it expects, which get what it found, and two to write.
void swapWide(const MemoryOp& memory, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
              LaneMask lanes);

}  // namespace gridlens::cpu
