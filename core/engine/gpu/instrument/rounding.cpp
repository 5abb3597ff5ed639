// The part of FunctionRewriter that keeps floating-point results as they would be without the checks. The assembler
// fuses a product with a sum only within one basic block, and the checks divide those. So the products that it would
// have fused are written as fma, and every other is given a rounding mode, which forbids fusing.

#include <algorithm>

#include "core/engine/cpu/instructions/table.hpp"
#include "core/engine/gpu/instrument/rewriter.hpp"
#include "core/ptx/printer.hpp"

namespace gridlens::gpu {

bool FunctionRewriter::rewriteRounding(Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  std::vector<std::string>& modifiers = instruction.modifiers;
  std::vector<Operand>& operands = instruction.operands;
  if (opcode == cpu::kFusedAway) return true;
  std::optional<ptx::Type> type;
  for (const std::string& modifier : modifiers)
    if (!type) type = ptx::typeNamed(modifier);
  if (!type || !type->isFloat()) return false;

  if (opcode == "mov" && instruction.has("v2")) {  // A product's factors, saved for its sums.
    for (std::size_t factor = 0; factor < 2; ++factor)
      emit("mov.{} {}, {}",
           type->bits == 64 || type == ptx::typeNamed("f32") ? toString(*type) : fmt::format("b{}", type->bits),
           toString(operands.at(0).items.at(factor)), toString(operands.at(1).items.at(factor)));
    return true;
  }
  if (opcode == "mul" || opcode == "add" || opcode == "sub") {
    const auto isRounding = [](const std::string& modifier) { return modifier.size() == 2 && modifier[0] == 'r'; };
    if (std::ranges::none_of(modifiers, isRounding)) modifiers.insert(modifiers.begin(), "rn");
    return false;
  }
  if (!instruction.has(cpu::kNegatedProduct) && !instruction.has(cpu::kNegatedAddend)) return false;
  const auto negate = [&](std::string_view mark, Operand& operand, char temporary) {
    if (std::erase(modifiers, mark) == 0) return;
    const std::string negated = fmt::format("%${}{}", temporary, type->bits);
    emit("neg.{} {}, {}", toString(*type), negated, toString(operand));
    operand = {.name = negated};
  };
  negate(cpu::kNegatedProduct, operands.at(1), 'a');
  negate(cpu::kNegatedAddend, operands.at(3), 'b');
  emit("{}", toString(instruction));
  return true;
}

}  // namespace gridlens::gpu
