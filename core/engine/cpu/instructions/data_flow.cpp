#include "core/engine/cpu/instructions/data_flow.hpp"

#include <algorithm>

namespace gridlens::cpu::instructions {
namespace {

/// Instructions that ptxas expands into a quick path and a call to a slow one.
bool hasSlowPath(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "rsqrt") return instruction.has("f64") && !instruction.has("ftz");
  if (opcode != "div" && opcode != "rem" && opcode != "sqrt" && opcode != "rcp") return false;
  return std::ranges::any_of(instruction.modifiers, [](const std::string& modifier) {
    return modifier == "rn" || modifier == "rz" || modifier == "rm" || modifier == "rp" || modifier == "u64" ||
           modifier == "s64";
  });
}

bool endsBlock(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  return opcode == "bra" || opcode == "brx" || opcode == "call" || opcode == "ret" || opcode == "exit" ||
         hasSlowPath(instruction);
}

std::vector<std::size_t> numberBlocks(const ptx::Function& function) {
  std::vector<bool> starts(function.body.size() + 1);
  const auto startAt = [&](const std::string& name) {
    if (const auto label = function.labels.find(name); label != function.labels.end()) starts[label->second] = true;
  };
  for (const auto& [table, targets] : function.branchTargets) std::ranges::for_each(targets, startAt);
  for (std::size_t place = 0; place < function.body.size(); ++place) {
    const ptx::Instruction& instruction = function.body[place];
    if (instruction.opcode == "bra" && !instruction.operands.empty()) startAt(instruction.operands.front().name);
    if (endsBlock(instruction)) starts[place + 1] = true;
  }
  std::vector<std::size_t> blocks;
  blocks.reserve(starts.size());
  std::size_t block = 0;
  for (const bool isStart : starts) blocks.push_back(block += isStart ? 1 : 0);
  return blocks;
}

}  // namespace

DataFlow::DataFlow(const ptx::Function& function) : m_blocks(numberBlocks(function)) {
  for (std::size_t place = 0; place < function.body.size(); ++place) {
    const ptx::Instruction& instruction = function.body[place];
    // Backwards, because an instruction reads its sources before it writes its first operand.
    for (std::size_t index = instruction.operands.size(); index-- > 0;) {
      const ptx::Operand& operand = instruction.operands[index];
      record(operand, place, index == 0 && operand.kind != ptx::Operand::Kind::Address, instruction.guard.has_value());
    }
  }
}

void DataFlow::record(const ptx::Operand& operand, std::size_t place, bool writes, bool isGuarded) {
  for (const ptx::Operand& item : operand.items) record(item, place, writes, isGuarded);
  if (operand.name.empty()) return;
  Accesses& accesses = m_registers[operand.name.substr(0, operand.name.find('.'))];
  if (writes) {
    accesses.writes.push_back(place);
    accesses.hasGuardedWrite |= isGuarded;
  } else {
    accesses.reads.push_back(place);
    accesses.crossesBlocks |= accesses.writes.empty() || !sharesBlock(accesses.writes.back(), place);
  }
}

std::optional<std::size_t> DataFlow::soleWriter(const std::string& name) const {
  const auto found = m_registers.find(name);
  if (found == m_registers.end() || found->second.writes.size() != 1) return std::nullopt;
  return found->second.writes.front();
}

std::optional<std::vector<std::size_t>> DataFlow::readersOf(const std::string& name, std::size_t writer) const {
  const auto found = m_registers.find(name);
  if (found == m_registers.end() || found->second.hasGuardedWrite) return std::nullopt;
  const Accesses& accesses = found->second;
  const auto first = std::ranges::upper_bound(accesses.reads, writer);
  if (accesses.writes.size() == 1) {
    const bool isReadEarlier = first != accesses.reads.begin() && sharesBlock(first[-1], writer);
    return isReadEarlier ? std::nullopt : std::optional(accesses.reads);
  }
  const auto next = std::ranges::upper_bound(accesses.writes, writer);
  const bool isLast = next == accesses.writes.end();
  if (accesses.crossesBlocks && (isLast || !sharesBlock(writer, *next))) return std::nullopt;
  return std::vector(first, isLast ? accesses.reads.end() : std::ranges::upper_bound(accesses.reads, *next));
}

bool DataFlow::keepsValue(const std::string& name, std::size_t from, std::size_t to) const {
  const auto found = m_registers.find(name);
  if (found == m_registers.end()) return true;
  const std::vector<std::size_t>& writes = found->second.writes;
  const auto next = std::ranges::lower_bound(writes, from);
  if (sharesBlock(from, to)) return next == writes.end() || *next >= to;
  return writes.size() <= 1 && (next == writes.end() || !sharesBlock(from, *next));
}

}  // namespace gridlens::cpu::instructions
