#include "core/engine/cpu/lowering/wide_registers.hpp"

#include <algorithm>

namespace gridlens::cpu {

void splitWideRegisters(ptx::Function& function) {
  // A prefix keeps the number at the end of a name from a set, as in %r<6>.
  const std::string low = "low ";
  const std::string high = "high ";
  std::vector<ptx::RegisterSet> halves;
  for (const ptx::RegisterSet& set : function.registers) {
    if (set.type.bits != 128) continue;
    for (const std::string& half : {low, high})
      halves.push_back({half + set.name, {ptx::Type::Kind::Bits, 64}, set.count});
  }
  if (halves.empty()) return;
  function.registers.insert(function.registers.end(), halves.begin(), halves.end());

  for (ptx::Instruction& instruction : function.body) {
    if (std::erase(instruction.modifiers, "b128") == 0) continue;
    instruction.modifiers.insert(instruction.modifiers.end(), {"v2", "b64"});
    for (ptx::Operand& operand : instruction.operands) {
      if (operand.kind != ptx::Operand::Kind::Name) continue;
      operand = {.kind = ptx::Operand::Kind::Vector,
                 .items = {{.name = low + operand.name}, {.name = high + operand.name}}};
    }
  }
}

}  // namespace gridlens::cpu
