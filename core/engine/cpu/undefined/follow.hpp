#pragma once

#include "core/engine/cpu/runtime/pointers.hpp"
#include "core/engine/cpu/undefined/use_log.hpp"

// What a run does to follow undefined values. Each handler here runs before the op that it describes, with its slots.
namespace gridlens::cpu::undefined {

/// One instruction of one call.
struct Place {
  WarpRunner& warp;
  Frame& frame;
  std::int32_t instruction;
  AccessKind access = AccessKind::Read;  // How it reads memory.

  Place(WarpRunner& warp, Frame& frame, std::int32_t instruction)
      : warp(warp), frame(frame), instruction(instruction) {}
  Place(const Op& op, const Context& context) : Place(*context.runner, context.runner->frame(), op.instruction) {}

  Origin originHere(Cause cause, unsigned lane, std::uint32_t place, std::uint32_t offset) const;
  Taint read(Slot slot, unsigned lane) const;
  void use(const Taint& taint, unsigned lane, UseKind kind, bool isIntoStructs = false) const;
  void use(Slot slot, LaneMask lanes, UseKind kind) const;
};

/// How the undefined bits of an op's sources reach its result. It is the immediate of `followOp`.
struct Rule {
  enum Kind : std::uint8_t {
    Spread,    // To every bit.
    Halves,    // To every bit of their own half.
    Upward,    // To their own place and higher ones, as in a sum.
    Product,   // The same, but a factor of 0 gives 0.
    Bitwise,   // To their own place.
    And,       // The same, where the other source does not decide.
    Or,        //
    Moved,     // Where the op itself moves them.
    Quotient,  // To every bit, and a divisor of 0 gives an undefined value too.
    Remainder,
  };
  Kind kind = Spread;
  std::uint8_t dataSlots = 0;  // For Moved, a bit for each slot that is moved. The others say where to.
  std::uint8_t bits = 32;      // Of the instruction's type.
};

void followOp(const Op& op, const Context& context, LaneMask lanes);
void followDivision(const Op& op, const Context& context, LaneMask lanes);
/// The immediate is a UseKind.
void useRegister(const Op& op, const Context& context, LaneMask lanes);
/// Where slot 1 is undefined, so is slot 0 from now on.
void infectRegister(const Op& op, const Context& context, LaneMask lanes);
void followSpill(const Op& op, const Context& context, LaneMask lanes);
/// `known` is null unless every lane is aligned and inside `target`.
void followAccess(const Op& op, const Context& context, LaneMask lanes, const Target& target, const LaneOffsets* known);

/// Does the same for a load or store within a region, if nothing that it involves is undefined. False otherwise.
inline bool followPlainAccess(const Op& op, const MemoryOp& memory, const Region& region, FrameState& state,
                              LaneMask lanes) {
  const bool isRead = memory.form.kind == AccessKind::Read;
  LaneMask tainted = state.undefinedLanes(op.slots[MemoryOp::kAddressSlot]);
  for (unsigned component = 0; !isRead && component < memory.components; ++component)
    tainted |= state.undefinedLanes(op.slots[component]);
  if ((tainted & lanes) || (region.undefined ? !region.undefined->isAllDefined() : isRead && region.mayBeUnwritten))
    return false;
  for (unsigned component = 0; isRead && component < memory.components; ++component)
    state.define(op.slots[component], lanes);
  return true;
}

/// Arguments into a call, or results out of it.
void followCells(const Place& from, const std::vector<Slot>& sources, Frame& to, const std::vector<Slot>& targets,
                 LaneMask lanes);
/// A shuffle, vote, match or reduction that `group` has just completed.
void followExchange(WarpRunner& warp, const WarpExchange& exchange, const std::vector<Wait>& waits, LaneMask group);
/// printf reads these bytes of local memory.
void usePrinted(const Place& place, unsigned lane, std::uint64_t pointer, std::size_t bytes);

}  // namespace gridlens::cpu::undefined
