// The part of FunctionRewriter that deals with calls.

#include <algorithm>

#include "core/base/words.hpp"
#include "core/engine/gpu/instrument/rewriter.hpp"
#include "core/ptx/printer.hpp"

namespace gridlens::gpu {
namespace {

using Kind = ptx::Operand::Kind;

/// The driver's functions would take the executor's addresses for real ones, so resources/ptx has its own.
struct DriverFunction {
  std::string_view name;
  const char* replacement;
  CheckSite::Kind site;
};
constexpr auto kDriverFunctions = std::to_array<DriverFunction>({
    {"vprintf", "vprintf", CheckSite::Kind::Print},
    {"malloc", "malloc", CheckSite::Kind::Malloc},
    {"free", "free", CheckSite::Kind::Free},
    {"__assertfail", "assertfail", CheckSite::Kind::Assert},
});

struct Call {
  explicit Call(const ptx::Instruction& instruction) {
    auto operand = instruction.operands.begin();
    if (instruction.operands.at(0).kind == Kind::List) results = *operand++;
    if (operand != instruction.operands.end()) callee = (operand++)->name;
    if (operand != instruction.operands.end() && operand->kind == Kind::List) arguments = *operand;
  }

  ptx::Operand results{.kind = Kind::List};
  std::string callee;
  ptx::Operand arguments{.kind = Kind::List};
};

/// Whether it is this opcode, on one of these parameters.
bool moves(const ptx::Instruction& instruction, std::string_view opcode, const ptx::Operand& parameters) {
  return instruction.opcode == opcode && std::ranges::any_of(instruction.operands, [&](const ptx::Operand& operand) {
           return operand.kind == Kind::Address &&
                  std::ranges::count(parameters.items, operand.name, &ptx::Operand::name) > 0;
         });
}

}  // namespace

/// By their first instructions.
std::map<std::size_t, FunctionRewriter::CallSequence> FunctionRewriter::findCalls() const {
  const std::vector<Instruction>& body = m_function.body;
  std::map<std::size_t, CallSequence> calls;
  for (std::size_t index = 0; index < body.size(); ++index) {
    if (body[index].opcode != "call") continue;
    const Call call(body[index]);
    std::size_t first = index;
    while (first > 0 && !m_labelsAt.contains(first) && moves(body[first - 1], "st", call.arguments)) --first;
    std::size_t end = index + 1;
    while (end < body.size() && !m_labelsAt.contains(end) && moves(body[end], "ld", call.results)) ++end;
    calls.emplace(first, CallSequence{index, end});
  }
  return calls;
}

std::string FunctionRewriter::prototypeOf(const Operand& results, const Operand& arguments) const {
  const auto unnamed = [&](const Operand& list) {
    std::string text;
    for (const Operand& item : list.items) {
      const auto declared = std::ranges::find(m_function.variables, item.name, &ptx::Variable::name);
      ptx::Variable variable{.space = ptx::Space::Register, .type = registerType(item.name).value_or(ptx::Type{})};
      variable.bytes = variable.type.bytes();
      if (declared != m_function.variables.end()) variable = *declared;
      variable.name = "_";
      appendListed(text, toString(variable));
    }
    return text;
  };
  return fmt::format(".callprototype ({}) _ ({}{}.reg .b64 _, .reg .b64 _, .reg .b64 _)", unnamed(results),
                     unnamed(arguments), arguments.items.empty() ? "" : ", ");
}

void FunctionRewriter::rewriteCall(const CallSequence& sequence) {
  const std::vector<Instruction>& body = m_function.body;
  std::vector<Instruction> stores(body.begin() + m_at, body.begin() + sequence.call);
  const std::span loads(body.begin() + sequence.call + 1, body.begin() + sequence.end);
  m_at = sequence.call;
  Call call(body[m_at]);
  const std::string guard = body[m_at].guard ? "@" + toString(*body[m_at].guard) + " " : "";
  const ptx::Function* callee = m_kernel.plan.module->findFunction(call.callee);
  for (Instruction& store : stores) replaceSymbols(store.operands.at(1));

  std::string last = "%$site";
  std::string prototype;
  if (callee != nullptr && !callee->isDefined) {
    const auto* known = std::ranges::find(kDriverFunctions, call.callee, &DriverFunction::name);
    if (known == kDriverFunctions.end()) {
      emitEnd({.kind = CheckSite::Kind::Refusal,
               .refused = call.callee.find("cuda") != std::string::npos
                              ? fmt::format("{}, which needs dynamic parallelism", call.callee)
                              : fmt::format("the function {}, which has no definition", call.callee)},
              guard);
      return;
    }
    m_kernel.runtime.insert(known->replacement);
    call.callee = fmt::format("gridlens${}", known->replacement);
    last = addSite({known->site});
  } else {
    if (callee == nullptr) {
      const std::string site = addSite({CheckSite::Kind::Callee});
      emit("mov.u64 %$real0, 1");
      emit("{}call (%$real0), gridlens$callee, (%$launch, {}, {})", guard, site, ptx::nameText(call.callee));
      call.callee = "%$real0";
      m_kernel.callsIndirectly = true;
      prototype = newLabel();
      emit("{}: {}", prototype, prototypeOf(call.results, call.arguments));
    }
    const auto line = static_cast<std::uint64_t>(m_places[m_at].line);
    emit("and.b64 %$site, %$place, {}", line == 0 ? "-1" : "0xffffffff");
    emit("add.s64 %$site, %$site, {:#x}", line << 32 | 1);
  }

  const std::string skip = newLabel();
  if (!prototype.empty()) {
    emit("setp.eq.u64 %$test, %$real0, 0");
    for (const Instruction& load : loads) emitZero(load.operands.at(0), "@%$test ");
    emit("@%$test bra {}", skip);
  }
  for (const Instruction& store : stores) emit("{}", toString(store));
  for (const std::string& hidden : {std::string("%$launch"), std::string("%$frames"), last})
    call.arguments.items.push_back({.name = hidden});
  emit("{}call {}{}, {}{}{}", guard, call.results.items.empty() ? "" : toString(call.results) + ", ", call.callee,
       toString(call.arguments), prototype.empty() ? "" : ", ", prototype);
  for (const Instruction& load : loads) emit("{}", toString(load));
  if (!prototype.empty()) emitLabel(skip);
}

}  // namespace gridlens::gpu
