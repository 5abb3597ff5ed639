#include "core/engine/cpu/decoder.hpp"

#include <algorithm>

namespace gridlens::cpu {

void Decoder::refuse(std::string_view why) const { throw Unsupported{instruction().mnemonic(), std::string(why)}; }

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(m_modifiersLeft, modifier);
  if (found == m_modifiersLeft.end()) return false;
  m_modifiersLeft.erase(found);
  return true;
}

std::optional<std::size_t> Decoder::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices)
    if (take(choice)) return &choice - choices.begin();
  return std::nullopt;
}

ptx::Type Decoder::takeType() {
  for (const std::string_view modifier : m_modifiersLeft) {
    if (const auto type = ptx::typeNamed(modifier)) {
      if (type->bits > 64) refuse("it works on 128-bit registers");
      take(modifier);
      return *type;
    }
  }
  refuse();
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operandCount()) refuse("an operand is missing");
  return instruction().operands[index];
}

}  // namespace gridlens::cpu
