#include "core/engine/cpu/instructions/family.hpp"

#include <string>
#include <vector>

namespace gridlens::cpu::instructions {

void requireOperands(const Decoder& decoder, std::size_t count) {
  if (decoder.operandCount() != count) decoder.refuse("it takes " + std::to_string(count) + " operands");
}

Type takeWordType(Decoder& decoder) {
  const Type type = decoder.takeType();
  if (type.bits != 32 || type.isFloat() || type.paired) decoder.refuse("it takes only 32-bit integers");
  return type;
}

bool takeClamp(Decoder& decoder) {
  const auto mode = decoder.takeOneOf({"clamp", "wrap"});
  if (!mode) decoder.refuse("it needs .clamp or .wrap");
  return mode == 0;
}

void emitOp(Decoder& decoder, Handler handler, std::span<const Type> types, std::uint64_t immediate) {
  requireOperands(decoder, types.size());
  std::vector<Slot> slots(types.size());
  for (std::size_t index = 1; index < types.size(); ++index) slots[index] = decoder.source(index, types[index]);
  slots.front() = decoder.result(0, types.front());
  decoder.emit(handler, slots, immediate);
}

void emitOp(Decoder& decoder, Handler handler, std::initializer_list<Type> types, std::uint64_t immediate) {
  emitOp(decoder, handler, std::span(types.begin(), types.size()), immediate);
}

void emitUniform(Decoder& decoder, Handler handler, Type type, std::size_t sources, std::uint64_t immediate) {
  emitOp(decoder, handler, std::vector<Type>(sources + 1, type), immediate);
}

}  // namespace gridlens::cpu::instructions
