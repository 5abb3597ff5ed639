#pragma once

#include <cstdint>
#include <vector>

#include "core/engine/cpu/lowering/program_builder.hpp"

namespace gridlens::cpu {

/// Gives a function's registers their places in its frame. Until `place`, a slot of the frame bank holds a number.
///
/// Most registers live and die within one basic block. Those share a few slots, which keeps a frame in the cache,
/// and their idle lanes hold nothing, so they can be written without a mask.
class RegisterAllocator {
 public:
  RegisterAllocator() {
    add(kPredicate);  // Number 0 stands for no operand.
    for (std::uint32_t word = 0; word < undefined::kCopyRegisters; ++word) add(kU32);
  }

  Slot add(ptx::Type type);
  /// Uses are noted in the order of the blocks, and numbered by instruction.
  void noteRead(Slot slot, std::uint32_t block, std::uint32_t instruction);
  void noteWrite(Slot slot, std::uint32_t block, std::uint32_t instruction, bool isGuarded);
  void keepAlive(Slot slot);
  /// Whether it may be read where its basic block has not written it.
  bool isLasting(Slot slot) const { return m_registers[slot.number].isLasting; }
  unsigned writesOf(Slot slot) const { return m_registers[slot.number].writes; }
  /// The bits of each register, by number.
  const std::vector<std::uint8_t>& widths() const { return m_widths; }

  void place(Function& function);

 private:
  struct Register {
    std::uint32_t bytes = 0;
    std::uint32_t block = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t offset = 0;
    unsigned writes = 0;
    bool isUsed = false;
    bool isLasting = false;
  };

  void note(Slot slot, std::uint32_t block, std::uint32_t instruction, bool needsOldValue);
  void assignOffsets(Function& function);

  std::vector<Register> m_registers;
  std::vector<std::uint8_t> m_widths;
};

}  // namespace gridlens::cpu
