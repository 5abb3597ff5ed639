#include "core/queries/trace/origins.hpp"

#include <algorithm>

#include "core/base/words.hpp"
#include "core/queries/traced_step.hpp"

namespace gridlens::tracing {
namespace {

/// Those of an access's values that hold some of its bytes.
std::span<const int> componentsIn(std::span<const int> components, Origins::Part part, const WarpAccess& access) {
  if (components.empty()) return {};
  const std::size_t first = part.first * components.size() / access.form.bytes;
  const std::size_t end = (part.end * components.size() + access.form.bytes - 1) / access.form.bytes;
  return components.subspan(first, end - first);
}

}  // namespace

Origins::Lanes Origins::none() {
  Lanes lanes;
  lanes.fill(Trace::kNone);
  return lanes;
}

const Origins::Code& Origins::codeOf(const ptx::Function& function) {
  const auto [known, isNew] = m_code.try_emplace(&function);
  Code& code = known->second;
  if (!isNew) return code;
  std::map<std::string_view, int> numbers;
  for (const ptx::Variable& parameter : function.parameters) numbers.emplace(parameter.name, numbers.size());
  const auto numberOf = [&](const ptx::Operand& operand) {
    return operand.name.empty() ? -1 : numbers.emplace(operand.name, numbers.size()).first->second;
  };
  for (const ptx::Instruction& instruction : function.body) {
    using enum Operands::Flow;
    Operands& operands = code.instructions.emplace_back();
    const std::string& opcode = instruction.opcode;
    const bool isParameter = instruction.has("param");
    operands.flow = isAmong(opcode, "bra brx ret bar barrier cp") ? None
                    : isAmong(opcode, "ld ldu")                   ? (isParameter ? Takes : Loads)
                    : isAmong(opcode, "st red")                   ? (isParameter ? Gives : Stores)
                    : opcode == "atom"                            ? Updates
                    : opcode == "call"                            ? Calls
                    : opcode == "shfl"                            ? Shuffles
                    : opcode == "redux"                           ? Reduces
                                                                  : Computes;
    for (const ptx::Operand& operand : instruction.operands) {
      const bool isFirst = &operand == instruction.operands.data();
      auto& list = isFirst ? operands.results : operands.sources;
      if (operand.kind == ptx::Operand::Kind::Address)
        operands.address = numberOf(operand);
      else if (!operand.items.empty())
        std::ranges::transform(operand.items, std::back_inserter(list), numberOf);
      else if (operands.flow != Calls)
        list.push_back(numberOf(operand));
    }
  }
  code.registers = numbers.size();
  return code;
}

std::uint32_t Origins::join(std::uint32_t a, std::uint32_t b) {
  if (a == Trace::kNone || a == b) return b;
  if (b == Trace::kNone) return a;
  // A loop that computes on the same few reads must not grow the table with each turn.
  for (const auto& [whole, part] : {std::pair(a, b), std::pair(b, a)}) {
    if (whole < Trace::kJoin) continue;
    const auto [first, second] = m_trace.joins[whole - Trace::kJoin];
    if (first == part || second == part) return whole;
  }
  m_trace.joins.emplace_back(a, b);
  return Trace::kJoin + static_cast<std::uint32_t>(m_trace.joins.size() - 1);
}

std::uint32_t Origins::originOf(int number, unsigned lane) const {
  return number < 0 ? Trace::kNone : (*m_registers)[number][lane];
}

std::uint32_t Origins::joinedSources(unsigned lane) {
  std::uint32_t all = Trace::kNone;
  for (const int source : m_operands->sources) all = join(all, originOf(source, lane));
  return all;
}

void Origins::step(const TracedStep& step, LaneMask lanes) {
  const Code& code = codeOf(*step.function);
  m_warp = &m_warps[step.warp.firstThread];
  m_registers = &m_warp->registers[{step.callDepth, step.function}];
  if (m_registers->empty()) m_registers->assign(code.registers, none());
  const std::size_t parameters = std::min(m_warp->arguments.size(), step.function->parameters.size());
  for (std::size_t each = 0; step.instruction == 0 && each < parameters; ++each)
    for (const unsigned lane : EachLane{step.lanes}) (*m_registers)[each][lane] = m_warp->arguments[each][lane];
  if (step.instruction >= code.instructions.size()) return;
  m_operands = &code.instructions[step.instruction];

  const auto assign = [&](auto originIn) {
    for (const unsigned lane : EachLane{lanes}) {
      const std::uint32_t origin = originIn(lane);
      for (const int result : m_operands->results)
        if (result >= 0) (*m_registers)[result][lane] = origin;
    }
  };
  using enum Operands::Flow;
  switch (m_operands->flow) {
    case Computes: assign([&](unsigned lane) { return joinedSources(lane); }); break;
    case Loads:
    case Updates: assign([](unsigned) { return Trace::kNone; }); break;
    case Reduces: {
      std::uint32_t all = Trace::kNone;
      for (const unsigned lane : EachLane{lanes}) all = join(all, joinedSources(lane));
      assign([&](unsigned) { return all; });
      break;
    }
    case Takes: {
      const bool isParameter = m_operands->address < std::ssize(step.function->parameters);
      assign([&](unsigned lane) { return isParameter ? originOf(m_operands->address, lane) : m_warp->returned[lane]; });
      break;
    }
    case Gives:
    case Calls: pass(step, lanes); break;
    case Shuffles: shuffle(step, lanes); break;
    default: break;
  }
}

/// Into a call, or out of one.
void Origins::pass(const TracedStep& step, LaneMask lanes) {
  if (m_operands->flow == Operands::Flow::Calls) {
    m_warp->arguments.resize(std::max(m_warp->arguments.size(), m_operands->sources.size()), none());
    for (const unsigned lane : EachLane{lanes}) {
      for (std::size_t each = 0; each < m_operands->sources.size(); ++each)
        m_warp->arguments[each][lane] = originOf(m_operands->sources[each], lane);
      m_warp->returned[lane] = Trace::kNone;
    }
    return;
  }
  const ptx::Operand& place = step.function->body[step.instruction].operands.front();
  const bool isResult = std::ranges::count(step.function->results, place.name, &ptx::Variable::name) > 0;
  if (m_operands->address < 0) return;
  Lanes& given = isResult ? m_warp->returned : (*m_registers)[m_operands->address];
  // A struct is given member by member.
  for (const unsigned lane : EachLane{lanes})
    given[lane] = join(place.bits == 0 ? Trace::kNone : given[lane], joinedSources(lane));
}

/// As the PTX manual defines `shfl`.
void Origins::shuffle(const TracedStep& step, LaneMask lanes) {
  const ptx::Instruction& instruction = step.function->body[step.instruction];
  if (instruction.operands.size() < 4 || m_operands->sources[0] < 0 || m_operands->results[0] < 0) return;
  const Lanes offered = (*m_registers)[m_operands->sources[0]];
  const bool isUp = instruction.has("up");
  for (const unsigned lane : EachLane{lanes}) {
    const auto own = static_cast<int>(lane);
    const auto distance = static_cast<int>(valueOf(step, instruction.operands[2], lane) & 31);
    const auto control = static_cast<int>(valueOf(step, instruction.operands[3], lane) & 0xffff);
    const int segment = control >> 8 & 31;
    const int bound = (own & segment) | (control & 31 & ~segment);
    const int other = isUp                      ? own - distance
                      : instruction.has("down") ? own + distance
                      : instruction.has("bfly") ? own ^ distance
                                                : (own & segment) | (distance & ~segment);
    (*m_registers)[m_operands->results[0]][lane] = offered[(isUp ? other >= bound : other <= bound) ? other : own];
  }
}

void Origins::read(unsigned lane, Part part, const WarpAccess& access, std::uint32_t origin) {
  if (access.form.isCopy) {
    m_copied[lane] = part.first == 0 ? origin : join(m_copied[lane], origin);
    return;
  }
  for (const int result : componentsIn(m_operands->results, part, access))
    if (result >= 0) (*m_registers)[result][lane] = join(originOf(result, lane), origin);
}

std::uint32_t Origins::written(unsigned lane, Part part, const WarpAccess& access) {
  if (access.form.isCopy) return m_copied[lane];
  std::uint32_t all = originOf(m_operands->address, lane);
  for (const int source : componentsIn(m_operands->sources, part, access)) all = join(all, originOf(source, lane));
  return all;
}

void Origins::accessLocal(const WarpAccess& access) {
  constexpr unsigned kWordBytes = 4;
  for (const unsigned lane : EachLane{access.inside}) {
    for (unsigned byte = 0; byte < access.form.bytes; byte += kWordBytes) {
      const std::uint64_t word = std::uint64_t{access.frame} << 32 | (access.offsets[lane] + byte) / kWordBytes;
      const Part part{byte, std::min<unsigned>(byte + kWordBytes, access.form.bytes)};
      auto held = m_warp->locals.find(word);
      if (access.form.kind == AccessKind::Read) {
        if (held != m_warp->locals.end()) read(lane, part, access, held->second[lane]);
        continue;
      }
      const std::uint32_t origin = written(lane, part, access);
      if (held == m_warp->locals.end() && origin == Trace::kNone) continue;
      if (held == m_warp->locals.end()) held = m_warp->locals.emplace(word, none()).first;
      held->second[lane] = origin;
    }
  }
}

}  // namespace gridlens::tracing
