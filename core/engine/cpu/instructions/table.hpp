#pragma once

#include <span>
#include <string_view>

#include "core/engine/cpu/decoder.hpp"

namespace gridlens::cpu {

struct InstructionRow {
  std::string_view opcode;
  void (*decode)(Decoder&);
};

/// Every instruction that only computes registers from registers, one row an opcode.
std::span<const InstructionRow> arithmeticInstructions();

/// What fusing leaves behind, though PTX has no such words: two modifiers of fma, and an opcode that emits no op.
inline constexpr std::string_view kNegatedProduct = "negated_product";
inline constexpr std::string_view kNegatedAddend = "negated_addend";
inline constexpr std::string_view kFusedAway = "fused_away";

/// Rewrites the products that ptxas fuses with their sums as fma. The body keeps its length and order: a
/// product's own instruction may be replaced, and registers may be added. Not for a debug module, where ptxas fuses
/// none.
void fuseMultiplyAdds(ptx::Function& function);

}  // namespace gridlens::cpu
