#include "core/queries/trace/listed_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/ptx/printer.hpp"
#include "core/queries/trace/marks.hpp"

namespace gridlens::tracing {
namespace {

void addNames(const ptx::Operand& operand, std::multiset<std::string_view>& names) {
  if (!operand.name.empty()) names.insert(operand.name);
  for (const ptx::Operand& item : operand.items) addNames(item, names);
}

std::multiset<std::string_view> namesInShown(const ptx::Function& function, const std::vector<bool>& isShown) {
  std::multiset<std::string_view> names;
  for (std::size_t index = 0; index < isShown.size(); ++index) {
    if (!isShown[index]) continue;
    const ptx::Instruction& instruction = function.body[index];
    for (const ptx::Operand& operand : instruction.operands) addNames(operand, names);
    if (instruction.guard) addNames(*instruction.guard, names);
  }
  return names;
}

/// The test of a condition that was planted, and its branch.
void hidePlantedBranches(const ptx::Function& function, std::vector<bool>& isShown) {
  std::set<std::string_view> planted;
  for (std::size_t index = 0; index < isShown.size(); ++index) {
    const ptx::Instruction& instruction = function.body[index];
    const auto& operands = instruction.operands;
    if ((instruction.guard && planted.contains(instruction.guard->name)) ||
        (operands.size() > 1 && planted.contains(operands[1].name)))
      isShown[index] = false;
    if (!isShown[index] && operands.size() > 1 && operands[0].kind == ptx::Operand::Kind::Name)
      planted.insert(operands[0].name);
  }
}

/// The marks leave behind addresses that nothing else uses, and jumps to the next instruction.
void hideLeftovers(const ptx::Function& function, std::vector<bool>& isShown) {
  std::multiset<std::string_view> names = namesInShown(function, isShown);
  std::size_t next = isShown.size();
  for (std::size_t index = isShown.size(); index-- > 0;) {
    if (!isShown[index]) continue;
    const ptx::Instruction& instruction = function.body[index];
    const std::string& opcode = instruction.opcode;
    const std::string_view first = instruction.operands.empty() ? "" : std::string_view(instruction.operands[0].name);
    const auto target = function.labels.find(first);
    const bool goesOn = opcode == "bra" && !instruction.guard && target != function.labels.end() &&
                        index < target->second && target->second <= next;
    const bool isUnused = (opcode == "mov" || opcode == "add" || opcode == "cvta") && names.count(first) == 1;
    if (!goesOn && !isUnused) {
      next = index;
      continue;
    }
    isShown[index] = false;
    for (const ptx::Operand& operand : instruction.operands)
      if (const auto name = names.find(operand.name); name != names.end()) names.erase(name);
  }
}

class CodeLister {
 public:
  explicit CodeLister(const LaunchPlan& plan) : m_plan(plan), m_module(*plan.module) {}

  ListedCode list(const ptx::Function& kernel) && {
    m_code.listing.isOptimised = !m_module.isDebug;
    m_functions.push_back(&kernel);
    for (std::size_t done = 0; done < m_functions.size();) add(*m_functions[done++]);
    return std::move(m_code);
  }

 private:
  int lineOf(const ptx::Instruction& instruction) const {
    const ptx::Location* place = m_module.placeIn(m_plan.userFile, instruction.location);
    return place ? place->line : 0;
  }

  void noteCallee(const ptx::Instruction& call) {
    for (const ptx::Operand& operand : call.operands) {
      const ptx::Function* callee = m_module.findFunction(operand.name);
      if (callee && std::ranges::count(m_functions, callee) == 0 &&
          std::ranges::any_of(callee->body, [&](const ptx::Instruction& each) { return lineOf(each) != 0; }))
        m_functions.push_back(callee);
    }
  }

  void add(const ptx::Function& function) {
    const auto& body = function.body;
    std::vector<bool> isShown(body.size());
    for (std::size_t index = 0; index < body.size(); ++index) isShown[index] = !isPlanted(m_module, body[index]);
    if (std::ranges::any_of(body, isMark)) {
      hidePlantedBranches(function, isShown);
      hideLeftovers(function, isShown);
    }
    const std::multiset<std::string_view> names = namesInShown(function, isShown);
    std::multimap<std::size_t, std::string_view> labels;
    for (const auto& [label, index] : function.labels)
      if (names.contains(label) || !function.branchTargets.empty()) labels.emplace(index, label);

    std::vector<ListedLine>& rows = m_code.listing.rows;
    if (!rows.empty()) rows.emplace_back();
    rows.push_back({fmt::format("{} {}", function.isEntry ? ".entry" : ".func", function.name)});
    std::vector<int>& rowOf = m_code.rows[&function];
    rowOf.assign(body.size(), ListedCode::kUnlisted);
    int line = 0;  // An instruction without one takes that of the one before.
    for (std::size_t index = 0; index < body.size(); ++index) {
      for (auto [label, end] = labels.equal_range(index); label != end; ++label)
        rows.push_back({ptx::nameText(label->second) + ':'});
      const ptx::Instruction& instruction = body[index];
      const int own = isMark(instruction) ? markOf(instruction.operands[1].bits).line : lineOf(instruction);
      if (own != 0) line = own;
      if (!isShown[index]) continue;
      if (instruction.opcode == "call") noteCallee(instruction);
      rowOf[index] = static_cast<int>(rows.size());
      rows.push_back({"  " + ptx::toString(instruction) + ';', line});
    }
  }

  const LaunchPlan& m_plan;
  const ptx::Module& m_module;
  std::vector<const ptx::Function*> m_functions;
  ListedCode m_code;
};

}  // namespace

ListedCode listCode(const LaunchPlan& plan, const Launch& launch) {
  const ptx::Function* kernel = plan.module ? plan.module->findFunction(launch.entry) : nullptr;
  if (!kernel) throw Error(fmt::format("there is no PTX of {}", launch.kernel), plan.file, launch.line);
  return CodeLister(plan).list(*kernel);
}

}  // namespace gridlens::tracing
