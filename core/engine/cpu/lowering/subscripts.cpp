// An instruction of our own, which holds each subscript to its axis. Addresses alone cannot show that a column has
// run into the next row, so the front ends of languages where that is an error pass every element's address through
//
//   gridlens.subscript[.wrap] d, a, {index, …}, {first, …}, {last, …};
//
// All operands have 64 bits, and `a` is a generic address. If every index lies from its first to its last, `d` is `a`.
// If not, an access through `d` is out of bounds. With .wrap a negative index counts from the end, and earns a note.

#include "core/engine/cpu/runtime/subscripts.hpp"

#include "core/engine/cpu/lowering/function_builder.hpp"

namespace gridlens::cpu {

bool lowerSubscript(FunctionBuilder& builder) {
  if (builder.instruction().opcode != "gridlens" || !builder.take("subscript")) return false;
  const bool wraps = builder.take("wrap");
  const std::size_t rank = builder.operand(2).items.size();
  if (rank == 0 || builder.operand(3).items.size() != rank || builder.operand(4).items.size() != rank)
    builder.refuse("it needs an index and two bounds for each axis");
  std::vector<std::array<Slot, 3>> axes(rank);
  for (std::size_t axis = 0; axis < rank; ++axis)
    for (std::size_t part = 0; part < 3; ++part)
      axes[axis][part] = builder.source(builder.operand(2 + part).items[axis], kU64);
  const Slot address = builder.source(1, kU64);
  for (const auto& axis : axes) builder.emit(testAxis, axis, wraps);
  for (const auto& axis : axes) builder.emit(recordAxis, axis, 0);
  builder.emit(finishSubscript, {builder.result(0, kU64), address});
  return true;
}

}  // namespace gridlens::cpu
