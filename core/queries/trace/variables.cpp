#include "core/queries/trace/variables.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/engine/cpu/addresses.hpp"
#include "core/queries/traced_step.hpp"

namespace gridlens::tracing {
namespace {

std::uint64_t localAddressOf(const WarpAccess& access, unsigned lane) {
  return cpu::address::ofPlot(cpu::address::kLocal, access.frame) + access.offsets[lane];
}

std::string textAt(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()),
          static_cast<std::size_t>(std::ranges::find(bytes, std::byte{0}) - bytes.begin())};
}

}  // namespace

Variables::Variables(Trace& trace, const std::shared_ptr<const ptx::Module>& module)
    : m_trace(trace), m_debugInfo(ptx::DebugInfo::of(module)), m_warps(trace.warps.size()) {
  for (Warp& warp : m_warps)
    for (auto& calls : warp.calls) calls.emplace_back();
}

unsigned Variables::depthOf(unsigned warp, LaneMask lanes) const {
  return m_warps[warp].calls[firstLane(lanes)].size() - 1;
}

Mark Variables::statementOf(unsigned warp, LaneMask lanes, unsigned callsOut) const {
  const std::vector<Call>& calls = m_warps[warp].calls[firstLane(lanes)];
  return callsOut < calls.size() ? calls[calls.size() - 1 - callsOut].statement : Mark{};
}

LaneMask Variables::companionsOf(unsigned warp, LaneMask lanes) const {
  const std::vector<Call>& own = m_warps[warp].calls[firstLane(lanes)];
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::vector<Call>& other = m_warps[warp].calls[lane];
    if (other.size() == own.size() && other.back().startedWith == own.back().startedWith) lanes |= laneBit(lane);
  }
  return lanes;
}

void Variables::enter(unsigned warp, LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes}) m_warps[warp].calls[lane].emplace_back();
}

void Variables::leave(unsigned warp, LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes})
    if (auto& calls = m_warps[warp].calls[lane]; calls.size() > 1) calls.pop_back();
}

void Variables::start(unsigned warp, LaneMask lanes, const Mark& statement) {
  ++m_statements;
  for (const unsigned lane : EachLane{lanes}) {
    Call& call = m_warps[warp].calls[lane].back();
    call.statement = statement;
    call.startedWith = m_statements;
  }
  narrow(warp, lanes, statement.scope);
}

void Variables::narrow(unsigned warp, LaneMask lanes, unsigned scope) {
  for (const unsigned lane : EachLane{lanes})
    if (auto& variables = m_warps[warp].calls[lane].back().variables; variables.size() > scope) variables.resize(scope);
}

const Variables::Declaration& Variables::declarationOf(const TracedStep& step, const Mark& mark, bool isElsewhere) {
  const auto [known, isNew] = m_declarations.try_emplace({mark.number, step.function, isElsewhere});
  Declaration& declaration = known->second;
  if (!isNew) return declaration;
  const unsigned lane = firstLane(step.lanes);
  declaration.name = textAt(step.bytesAt(valueOf(step, step.function->body[step.instruction].operands[2], lane), lane));
  declaration.firstField = m_trace.fields.size();
  declaration.numbers = m_debugInfo->numbersDescribedBy(step.function->name, kMostFields);
  for (const auto& number : declaration.numbers)
    declaration.bytes = std::max(declaration.bytes, number.offset + number.type.bytes());
  if (isElsewhere) declaration.numbers = {{.type = {ptx::Type::Kind::Bits, 64}}};
  for (const auto& number : declaration.numbers)
    m_trace.fields.push_back({declaration.name, declaration.name + number.path, number.type});
  return declaration;
}

void Variables::declare(const TracedStep& step) {
  const auto& operands = step.function->body[step.instruction].operands;
  const Mark mark = markOf(valueOf(step, operands[3], firstLane(step.lanes)));
  Warp& warp = m_warps[step.warp.firstThread / kWarpSize];
  for (const unsigned lane : EachLane{step.lanes}) {
    const std::uint64_t address = valueOf(step, operands[1], lane);
    // A reference to an element of an array is shown as where it points.
    const bool isElsewhere =
        mark.kind == Mark::Kind::Reference && !cpu::address::isLocalZone(cpu::address::zoneOf(address));
    const Declaration& declaration = declarationOf(step, mark, isElsewhere);
    std::vector<Variable>& variables = warp.calls[lane].back().variables;
    variables.resize(std::max<std::size_t>(variables.size(), mark.scope + 1));
    Variable& variable = variables[mark.scope];
    variable = {&declaration, address, std::vector<std::uint64_t>(declaration.numbers.size())};
    const std::span<const std::byte> bytes =
        isElsewhere ? std::as_bytes(std::span(&address, 1)) : step.bytesAt(address, lane);
    for (std::size_t field = 0; field < declaration.numbers.size(); ++field) {
      const auto& number = declaration.numbers[field];
      if (number.offset + number.type.bytes() > bytes.size()) continue;
      std::memcpy(&variable.bits[field], &bytes[number.offset], number.type.bytes());
      // A constructor may have set the members of a struct that has no initialiser.
      const auto stored = warp.storedBytes.find(address + number.offset);
      const bool wasStored = stored != warp.storedBytes.end() && (stored->second & laneBit(lane)) != 0;
      if (mark.kind != Mark::Kind::UnsetVariable || (wasStored && number.path.find('.') != std::string::npos))
        variable.setFields |= std::uint64_t{1} << field;
    }
    warp.changed.emplace(warp.calls[lane].size() - 1, &declaration);
  }
}

bool Variables::concerns(const WarpAccess& write) const {
  if (write.inside == 0) return false;
  const unsigned lane = firstLane(write.inside);
  const std::uint64_t address = localAddressOf(write, lane);
  return std::ranges::any_of(m_warps[write.warp.firstThread / kWarpSize].calls[lane].back().variables,
                             [&](const Variable& variable) {
                               return variable.declaration && address - variable.address < variable.declaration->bytes;
                             });
}

void Variables::store(const WarpAccess& write) {
  Warp& warp = m_warps[write.warp.firstThread / kWarpSize];
  for (const unsigned lane : EachLane{write.inside}) {
    const std::uint64_t begin = localAddressOf(write, lane);
    const std::uint64_t end = begin + write.form.bytes;
    if (lane == firstLane(write.inside)) warp.storedBytes[begin] |= write.inside;
    for (unsigned depth = 0; depth < warp.calls[lane].size(); ++depth) {
      for (Variable& variable : warp.calls[lane][depth].variables) {
        const Declaration* declaration = variable.declaration;
        if (!declaration || end <= variable.address || begin >= variable.address + declaration->bytes) continue;
        for (std::size_t field = 0; field < declaration->numbers.size(); ++field) {
          const std::uint64_t place = variable.address + declaration->numbers[field].offset;
          const std::uint64_t from = std::max(begin, place);
          const std::uint64_t to = std::min(end, place + declaration->numbers[field].type.bytes());
          if (from >= to) continue;
          std::memcpy(reinterpret_cast<std::byte*>(&variable.bits[field]) + (from - place),
                      write.values + lane * write.form.bytes + (from - begin), to - from);
          variable.setFields |= std::uint64_t{1} << field;
        }
        warp.changed.emplace(depth, declaration);
      }
    }
  }
}

void Variables::record(unsigned warp) {
  for (const auto& [depth, declaration] : std::exchange(m_warps[warp].changed, {})) record(warp, depth, *declaration);
}

void Variables::record(unsigned warp, unsigned depth, const Declaration& declaration) {
  std::array<const Variable*, kWarpSize> held{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::vector<Call>& calls = m_warps[warp].calls[lane];
    if (depth >= calls.size()) continue;
    const auto found = std::ranges::find(calls[depth].variables, &declaration, &Variable::declaration);
    if (found != calls[depth].variables.end()) held[lane] = &*found;
  }
  for (std::uint32_t field = 0; field < declaration.numbers.size(); ++field) {
    Trace::Holding now{.step = static_cast<std::uint32_t>(m_trace.steps.size())};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      if (!held[lane]) continue;
      now.declared |= laneBit(lane);
      if ((held[lane]->setFields >> field & 1) == 0) continue;
      now.set |= laneBit(lane);
      now.bits[lane] = held[lane]->bits[field];
    }
    std::vector<Trace::Holding>& history = m_trace.warps[warp].holdings[{depth, declaration.firstField + field}];
    if (history.empty() || history.back().declared != now.declared || history.back().set != now.set ||
        history.back().bits != now.bits)
      history.push_back(now);
  }
}

std::uint32_t Variables::scopeOf(unsigned warp, LaneMask lanes, unsigned depth) {
  Trace::Scope scope{depth};
  if (const std::vector<Call>& calls = m_warps[warp].calls[firstLane(lanes)]; depth < calls.size()) {
    const std::vector<Variable>& variables = calls[depth].variables;
    for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
      const Declaration* declaration = variable->declaration;
      const auto hides = [&](const Variable& inner) {
        return inner.declaration && inner.declaration->name == declaration->name;
      };
      if (!declaration || std::any_of(variable + 1, variables.end(), hides)) continue;
      for (std::uint32_t field = 0; field < declaration->numbers.size(); ++field)
        scope.fields.push_back(declaration->firstField + field);
    }
  }
  const auto [known, isNew] = m_scopes.try_emplace(scope, m_trace.scopes.size());
  if (isNew) m_trace.scopes.push_back(std::move(scope));
  return known->second;
}

}  // namespace gridlens::tracing
