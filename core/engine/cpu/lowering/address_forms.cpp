#include "core/engine/cpu/lowering/address_forms.hpp"

#include <algorithm>

namespace gridlens::cpu {
namespace {

using Kind = ptx::Operand::Kind;

constexpr std::size_t kLookAhead = 256;  // Keeps lowering linear in a long unrolled loop.

bool mayWrite(const ptx::Operand& result, const std::string& name) {
  return (result.kind == Kind::Name && result.name == name) ||
         std::ranges::any_of(result.items, [&](const ptx::Operand& item) { return mayWrite(item, name); });
}

}  // namespace

void AddressForms::startBlock() {
  m_folded.clear();
  m_measured = {};
}

bool AddressForms::fold(const ptx::Function& function, std::size_t sum, std::size_t blockEnd, Terms terms) {
  const std::string& name = function.body[sum].operands[0].name;
  unsigned usesLeft = m_mentions.at(name) - 1;
  for (std::size_t index = sum + 1; index < std::min(blockEnd, sum + kLookAhead) && usesLeft > 0; ++index) {
    const ptx::Instruction& instruction = function.body[index];
    if (instruction.opcode == "ld" || instruction.opcode == "st")
      for (const ptx::Operand& operand : instruction.operands)
        usesLeft -= operand.kind == Kind::Address && operand.name == name;
    if (!instruction.operands.empty() && mayWrite(instruction.operands[0], terms.base)) return false;
  }
  if (usesLeft == 0) m_folded[name] = std::move(terms);
  return usesLeft == 0;
}

AddressForms::Terms AddressForms::termsOf(const std::string& name) const {
  const auto found = m_folded.find(name);
  return found == m_folded.end() ? Terms{name} : found->second;
}

void AddressForms::assignShape(MemoryOp& memory, Slot base) {
  const auto* known = std::ranges::find_if(m_measured, [&](const Measured& measured) {
    return measured.base == base && measured.bytes == memory.form.bytes;
  });
  memory.reusesShape = known != m_measured.end();
  memory.shape = memory.reusesShape ? known - m_measured.begin() : 1 + m_assigned++ % (m_measured.size() - 1);
  m_measured[memory.shape] = {base, memory.form.bytes};
}

void AddressForms::forget(std::span<const Slot> slots) {
  for (Measured& measured : m_measured)
    if (std::ranges::find(slots, measured.base) != slots.end()) measured = {};
}

}  // namespace gridlens::cpu
