#include "core/engine/cpu/instructions/table.hpp"

#include <algorithm>
#include <vector>

#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu {
namespace {

using namespace instructions;

const InstructionRow* findRow(Rows rows, std::string_view opcode) {
  const auto row = std::ranges::find(rows, opcode, &InstructionRow::opcode);
  return row == rows.end() ? nullptr : &*row;
}

/// For the opcodes that integers and floats share, such as add.
void decodeByType(Decoder& decoder) {
  const ptx::Instruction& instruction = decoder.instruction();
  const bool isFloat = std::ranges::any_of(instruction.modifiers, [](const std::string& modifier) {
    const auto type = ptx::typeNamed(modifier);
    return type && type->isFloat();
  });
  findRow(isFloat ? floatRows() : integerRows(), instruction.opcode)->decode(decoder);
}

std::vector<InstructionRow> gatherRows() {
  std::vector<InstructionRow> rows;
  for (const Rows family : {moveRows(), bitRows(), comparisonRows(), conversionRows(), videoRows()}) {
    rows.insert(rows.end(), family.begin(), family.end());
  }
  for (const InstructionRow& row : integerRows()) {
    rows.push_back({row.opcode, findRow(floatRows(), row.opcode) ? decodeByType : row.decode});
  }
  for (const InstructionRow& row : floatRows()) {
    if (!findRow(integerRows(), row.opcode)) rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::span<const InstructionRow> arithmeticInstructions() {
  static const std::vector<InstructionRow> rows = gatherRows();
  return rows;
}

}  // namespace gridlens::cpu
