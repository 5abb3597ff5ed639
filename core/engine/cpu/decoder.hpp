#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/cpu/op.hpp"
#include "core/ptx/module.hpp"

namespace gridlens::cpu {

/// What a family of instructions uses to turn one PTX instruction into ops. The guard is applied for it.
/// An instruction with a modifier that nobody took is refused, so none is ever ignored by accident.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual const ptx::Instruction& instruction() const = 0;
  /// Refuses the instruction by name and source line, if a launched kernel can reach it.
  [[noreturn]] void refuse(std::string_view why = {}) const;

  /// Takes this modifier if it is there.
  bool take(std::string_view modifier);
  /// Takes the first of `choices` that is there, and gives its position among them.
  std::optional<std::size_t> takeOneOf(std::initializer_list<std::string_view> choices);
  /// Takes the first type that is left. Refuses if there is none.
  ptx::Type takeType();
  std::size_t operandCount() const { return instruction().operands.size(); }
  /// Refuses if there is no such operand.
  const ptx::Operand& operand(std::size_t index) const;

  /// A register, special register, immediate, `!p` or variable's address, read as `type`.
  virtual Slot source(const ptx::Operand& operand, ptx::Type type) = 0;
  /// A register or `_`, written as `type`. A wider register gets the value extended afterwards.
  virtual Slot result(const ptx::Operand& operand, ptx::Type type) = 0;
  Slot source(std::size_t index, ptx::Type type) { return source(operand(index), type); }
  Slot result(std::size_t index, ptx::Type type) { return result(operand(index), type); }
  virtual Slot constant(std::uint64_t bits, ptx::Type type) = 0;
  /// Holds a value between the ops of this instruction.
  virtual Slot temporary(ptx::Type type) = 0;
  /// The carry flag of add.cc and its kin, as a predicate.
  virtual Slot carry() = 0;

  /// Adds an op. `slots` are its results and then its sources; six at most.
  virtual void emit(Handler handler, std::span<const Slot> slots, std::uint64_t immediate) = 0;
  void emit(Handler handler, std::initializer_list<Slot> slots, std::uint64_t immediate = 0) {
    emit(handler, std::span(slots.begin(), slots.size()), immediate);
  }

 protected:
  std::vector<std::string_view> m_modifiersLeft;
};

/// Thrown by Decoder::refuse.
struct Unsupported {
  std::string mnemonic;
  std::string why;
};

}  // namespace gridlens::cpu
