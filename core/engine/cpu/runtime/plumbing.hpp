#pragma once

#include "core/engine/cpu/op.hpp"

// The handlers that lowering needs besides arithmetic.
namespace gridlens::cpu {

/// CUDA's limit on a thread's local memory.
inline constexpr std::uint64_t kMaxStackBytes = 512 << 10;

/// Some bytes of a 64-bit parameter cell.
struct CellPart {
  std::uint8_t offset = 0;
  std::uint8_t bytes = 8;
  bool isSigned = false;

  std::uint64_t packed() const;
};

void extractFromCell(const Op& op, const Context& context, LaneMask lanes);
void insertIntoCell(const Op& op, const Context& context, LaneMask lanes);
/// Copies a cell to local memory, at the offset in the immediate.
void spillCell(const Op& op, const Context& context, LaneMask lanes);

void predicateXor(const Op& op, const Context& context, LaneMask lanes);
void predicateOr(const Op& op, const Context& context, LaneMask lanes);

void announceStep(const Op& op, const Context& context, LaneMask lanes);
/// The immediate shifts it right.
void readClock(const Op& op, const Context& context, LaneMask lanes);
void readActiveMask(const Op& op, const Context& context, LaneMask lanes);
/// The immediate is added.
void readFrameAddress(const Op& op, const Context& context, LaneMask lanes);
/// The immediate is a ptx::Space.
void testSpace(const Op& op, const Context& context, LaneMask lanes);
/// The immediate is a Scope.
void fence(const Op& op, const Context& context, LaneMask lanes);
/// The immediate is an index into Program::memoryOps.
void accessMemory(const Op& op, const Context& context, LaneMask lanes);

}  // namespace gridlens::cpu
