#pragma once

#include "core/engine/cpu/lowering/function_builder.hpp"

// The modifiers and operand forms that loads, stores, atomics and fences have in common.
namespace gridlens::cpu {

ptx::Space takeSpace(Decoder& decoder);
/// Device-wide unless it says otherwise.
Scope takeScope(Decoder& decoder);
/// Takes .relaxed, .acquire, .release or .acq_rel into `form`, and says whether there was one.
bool takeSemantics(Decoder& decoder, AccessForm& form);
void ignoreCacheHints(FunctionBuilder& builder);
/// Takes .v2, .v4 or .v8, and gives the components of an operand.
std::vector<ptx::Operand> takeComponents(Decoder& decoder, const ptx::Operand& operand);

/// A plain load or store of `components` values.
MemoryOp plainAccess(AccessKind kind, ptx::Space space, ptx::Type type, std::size_t components);

}  // namespace gridlens::cpu
