#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "core/engine/cpu/lowering/function_builder.hpp"
#include "core/engine/cpu/simd/kernels.hpp"

namespace gridlens::cpu {
namespace {

using Kind = ptx::Operand::Kind;

const simd::Row* findRow(const ptx::Instruction& instruction) {
  static const auto rows = [] {
    std::unordered_map<std::string, const simd::Row*> all;
    for (const simd::Row& row : simd::arithmetic())
      for (const auto mnemonic : std::views::split(row.mnemonics, ' '))
        all.emplace(std::string(mnemonic.begin(), mnemonic.end()), &row);
    return all;
  }();
  std::string mnemonic = instruction.opcode;
  for (const std::string& modifier : instruction.modifiers)
    if (modifier != "rn") mnemonic.append(".").append(modifier);
  const auto found = rows.find(mnemonic);
  return found == rows.end() ? nullptr : found->second;
}

ptx::Type typeOf(char letter) {
  switch (letter) {
    case 'l': return kU64;
    case 'f': return {ptx::Type::Kind::Float, 32};
    case 'd': return {ptx::Type::Kind::Float, 64};
    case 'p': return kPredicate;
    default: return kU32;
  }
}

bool lowerMove(FunctionBuilder& builder) {
  const auto& modifiers = builder.instruction().modifiers;
  const auto type = modifiers.size() == 1 ? ptx::typeNamed(modifiers[0]) : std::nullopt;
  if (!type || (type->bits != 32 && type->bits != 64)) return false;
  builder.assign(builder.operand(0), builder.takeType(), builder.source(1, *type));
  return true;
}

}  // namespace

bool lowerCommonArithmetic(FunctionBuilder& builder) {
  const ptx::Instruction& instruction = builder.instruction();
  const auto& operands = instruction.operands;
  if (std::ranges::any_of(operands, [](const ptx::Operand& operand) { return !operand.items.empty(); })) return false;
  if (instruction.opcode == "mov") return lowerMove(builder);
  const simd::Row* row = findRow(instruction);
  if (!row || row->operands.size() != operands.size()) return false;
  const ptx::Type resultType = typeOf(row->operands[0]);
  const bool shifts = row->operands.back() == 'c';
  if (shifts && (operands.back().kind != Kind::Integer || operands.back().bits >= resultType.bits)) return false;

  builder.ignore("");
  if (row->mnemonics.starts_with("add.s64") && builder.foldIntoAddresses()) return true;
  std::vector<Slot> slots(operands.size() - shifts);
  for (std::size_t index = 1; index < slots.size(); ++index)
    slots[index] = builder.source(index, typeOf(row->operands[index]));
  slots[0] = builder.result(0, resultType);
  builder.emitPure(row->handler, slots, shifts ? operands.back().bits : 0);
  return true;
}

}  // namespace gridlens::cpu
