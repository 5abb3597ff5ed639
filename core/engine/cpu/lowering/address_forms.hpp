#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "core/engine/cpu/program.hpp"
#include "core/ptx/operands.hpp"

namespace gridlens::cpu {

/// How many operands of a function hold each name.
using ptx::Mentions;

/// What is known of the addresses in the basic block being lowered. `a[i]`, `b[i]` and `a[i + 1]` all become one
/// register plus a constant, so that the lanes of that register are looked at once.
class AddressForms {
 public:
  struct Terms {
    std::string base;
    std::uint64_t constant = 0;
    std::optional<std::size_t> binding;  // Its value is added too.
  };

  explicit AddressForms(const Mentions& mentions) : m_mentions(mentions) {}

  void startBlock();

  /// Takes the result of instruction `sum` to be these terms, if all that mentions it is addresses before
  /// `blockEnd`, and their base keeps its value until the last.
  bool fold(const ptx::Function& function, std::size_t sum, std::size_t blockEnd, Terms terms);
  Terms termsOf(const std::string& name) const;

  /// For an access by all the lanes of the basic block.
  void assignShape(MemoryOp& memory, Slot base);
  /// These registers are being written.
  void forget(std::span<const Slot> slots);

 private:
  struct Measured {
    Slot base;
    unsigned bytes = 0;  // Zero where the shape holds nothing.
  };

  const Mentions& m_mentions;
  std::unordered_map<std::string, Terms> m_folded;
  std::array<Measured, MemoryOp::kShapes> m_measured;  // Shape 0 is for accesses that share none.
  std::size_t m_assigned = 0;
};

}  // namespace gridlens::cpu
