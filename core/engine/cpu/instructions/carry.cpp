// Extended-precision integer arithmetic (PTX ISA 9.7.2).

#include "core/engine/cpu/instructions/family.hpp"
#include "core/engine/cpu/instructions/integer_math.hpp"

namespace gridlens::cpu::instructions {
namespace {

struct Link {
  bool subtracts = false;
  bool readsCarry = false;
  bool writesCarry = false;
};

// Slots: sum, carry, a, b. As on the GPU, a - b is a + ~b + 1, so after a subtraction the flag means "no borrow".
template <class T>
void addWithCarry(const Op& op, const Context& context, LaneMask lanes) {
  const auto link = optionsOf<Link>(op);
  const LaneMask carryIn = link.readsCarry ? *context.at<LaneMask>(op.slots[1]) : link.subtracts ? kAllLanes : 0;
  LaneMask carryOut = 0;
  for (unsigned lane : EachLane{lanes}) {
    const T b = context.at<T>(op.slots[3])[lane];
    const auto sum = Wide<T>{context.at<T>(op.slots[2])[lane]} + (link.subtracts ? ~b : b) + (carryIn >> lane & 1);
    context.at<T>(op.slots[0])[lane] = static_cast<T>(sum);
    carryOut |= static_cast<LaneMask>(sum >> kBitsOf<T>) << lane;
  }
  if (link.writesCarry) writePredicate(context, op.slots[1], carryOut, lanes);
}

Slot emitProduct(Decoder& decoder, Type type) {
  const auto half = decoder.takeOneOf({"lo", "hi"});
  if (!half) decoder.refuse("it needs .lo or .hi");
  const Handler handler = forInteger(
      decoder, type, [&]<class T>(T) { return half == 0 ? lanewise<multiplyLow<T>> : lanewise<multiplyHigh<T>>; });
  const Slot product = decoder.temporary(type);
  decoder.emit(handler, {product, decoder.source(1, type), decoder.source(2, type)});
  return product;
}

}  // namespace

void decodeCarryChain(Decoder& decoder) {
  const std::string_view opcode = decoder.instruction().opcode;
  const bool multiplies = opcode.starts_with("mad");
  requireOperands(decoder, multiplies ? 4 : 3);
  const Type type = decoder.takeType();
  if (type.bits < 32 || type.paired || type.isFloat()) decoder.refuse("it takes only 32-bit and 64-bit integers");

  const Link link{opcode.starts_with("sub"), opcode.ends_with('c'), decoder.take("cc")};
  const Slot a = multiplies ? emitProduct(decoder, type) : decoder.source(1, type);
  const Slot b = decoder.source(multiplies ? 3 : 2, type);
  decoder.emit(forLane(decoder, type, []<class T>(T) { return addWithCarry<T>; }),
               {decoder.result(0, type), decoder.carry(), a, b}, toImmediate(link));
}

}  // namespace gridlens::cpu::instructions
