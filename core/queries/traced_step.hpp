#pragma once

#include "core/engine/checks/observer.hpp"

namespace gridlens {

/// An operand's value in a lane.
inline std::uint64_t valueOf(const TracedStep& step, const ptx::Operand& operand, unsigned lane) {
  return operand.bits + (operand.name.empty() ? 0 : step.read(operand.name, lane).value_or(0));
}

/// A short `if` becomes guarded instructions, which all lanes pass and only these execute.
inline LaneMask lanesUnderGuard(const TracedStep& step) {
  const std::optional<ptx::Operand>& guard = step.function->body[step.instruction].guard;
  if (!guard) return step.lanes;
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane{step.lanes})
    if ((valueOf(step, *guard, lane) != 0) != guard->negated) lanes |= laneBit(lane);
  return lanes;
}

}  // namespace gridlens
