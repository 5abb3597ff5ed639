// mov, with its packing and unpacking forms.

#include <vector>

#include "core/engine/cpu/instructions/family.hpp"

namespace gridlens::cpu::instructions {
namespace {

struct Field {
  std::uint8_t bits = 0;
  std::uint8_t position = 0;
};

template <class T>
T copy(T value) {
  return value;
}

void copyPredicate(const Op& op, const Context& context, LaneMask lanes) {
  writePredicate(context, op.slots[0], *context.at<LaneMask>(op.slots[1]), lanes);
}

template <class T>
T packTwo(Field field, std::uint32_t low, std::uint32_t high) {
  const T mask = lowBits(field.bits);
  return (low & mask) | (high & mask) << field.bits;
}

template <class T>
T packFour(Field field, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
  return packTwo<T>(field, a, b) | packTwo<T>(field, c, d) << 2 * field.bits;
}

template <class T>
std::uint32_t unpack(Field field, T whole) {
  return whole >> field.position & lowBits(field.bits);
}

bool isVector(const ptx::Operand& operand) { return operand.kind == ptx::Operand::Kind::Vector; }

Type partType(const Decoder& decoder, Type whole, const ptx::Operand& vector) {
  const std::size_t parts = vector.items.size();
  if ((parts != 2 && parts != 4) || whole.bits / parts < 8) decoder.refuse("the vector does not fit the type");
  return {Type::Kind::Bits, static_cast<std::uint8_t>(whole.bits / parts)};
}

void decodePack(Decoder& decoder, Type type) {
  const ptx::Operand& vector = decoder.operand(1);
  const Type part = partType(decoder, type, vector);
  const Handler handler = forLane(decoder, type, [&]<class T>(T) {
    return vector.items.size() == 2 ? lanewise<packTwo<T>> : lanewise<packFour<T>>;
  });
  std::vector<Slot> slots(1);
  for (const ptx::Operand& item : vector.items) slots.push_back(decoder.source(item, part));
  slots.front() = decoder.result(0, type);
  decoder.emit(handler, slots, toImmediate(Field{part.bits}));
}

void decodeUnpack(Decoder& decoder, Type type) {
  const Type part = partType(decoder, type, decoder.operand(0));
  const Handler handler = forLane(decoder, type, []<class T>(T) { return lanewise<unpack<T>>; });
  const Slot whole = decoder.source(1, type);
  Field field{part.bits};
  for (const ptx::Operand& item : decoder.operand(0).items) {
    if (item.name != "_") decoder.emit(handler, {decoder.result(item, part), whole}, toImmediate(field));
    field.position += part.bits;
  }
}

/// Reads every source before it writes, since {a, b} may receive {b, a}.
void decodeVectorCopy(Decoder& decoder, Type type) {
  const auto& results = decoder.operand(0).items;
  const auto& sources = decoder.operand(1).items;
  if (results.empty() || results.size() != sources.size()) decoder.refuse("it needs two lists of as many registers");
  const Handler handler = copyHandler(decoder, type);
  std::vector<Slot> held;
  for (const ptx::Operand& source : sources) {
    held.push_back(decoder.temporary(type));
    decoder.emit(handler, {held.back(), decoder.source(source, type)});
  }
  for (std::size_t index = 0; index < held.size(); ++index) {
    decoder.emit(handler, {decoder.result(results[index], type), held[index]});
  }
}

void decodeMove(Decoder& decoder) {
  requireOperands(decoder, 2);
  const Type type = decoder.takeType();
  const auto isSingleton = [&](std::size_t index) { return decoder.operand(index).items.size() == 1; };
  const auto scalar = [&](std::size_t index) -> const ptx::Operand& {
    return isSingleton(index) ? decoder.operand(index).items.front() : decoder.operand(index);
  };
  if (decoder.takeOneOf({"v2", "v4"})) {
    decodeVectorCopy(decoder, type);
  } else if (isVector(scalar(0))) {
    decodeUnpack(decoder, type);
  } else if (isVector(scalar(1))) {
    decodePack(decoder, type);
  } else {
    const Handler handler = copyHandler(decoder, type);
    const Slot source = decoder.source(scalar(1), type);
    decoder.emit(handler, {decoder.result(scalar(0), type), source});
  }
}

constexpr auto kMoveRows = std::to_array<InstructionRow>({{"mov", decodeMove}});

}  // namespace

Handler copyHandler(const Decoder& decoder, Type type) {
  if (isPredicate(type)) return copyPredicate;
  return forLane(decoder, type, []<class T>(T) { return lanewise<copy<T>>; });
}

Rows moveRows() { return kMoveRows; }

}  // namespace gridlens::cpu::instructions
