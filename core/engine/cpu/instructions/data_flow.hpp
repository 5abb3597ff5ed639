#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ptx/module.hpp"

namespace gridlens::cpu::instructions {

/// Who writes and who reads each register of a function. Places are indices into its body.
class DataFlow {
 public:
  explicit DataFlow(const ptx::Function& function);

  /// Whether two places lie in one basic block of the machine code, where a call or a long division also ends a block.
  bool sharesBlock(std::size_t first, std::size_t second) const { return m_blocks[first] == m_blocks[second]; }
  /// The only place that writes a register, if there is just one.
  std::optional<std::size_t> soleWriter(const std::string& name) const;
  /// Every read of the value that `writer` gives to `name`; nothing if a reader might get another value instead.
  std::optional<std::vector<std::size_t>> readersOf(const std::string& name, std::size_t writer) const;
  /// Whether a register that `from` reads still has that value at `to`, which `from` dominates.
  bool keepsValue(const std::string& name, std::size_t from, std::size_t to) const;

 private:
  struct Accesses {
    std::vector<std::size_t> writes;
    std::vector<std::size_t> reads;
    bool crossesBlocks = false;  // Some read has no write before it in its own block.
    bool hasGuardedWrite = false;
  };

  void record(const ptx::Operand& operand, std::size_t place, bool writes, bool isGuarded);

  std::vector<std::size_t> m_blocks;
  std::unordered_map<std::string, Accesses> m_registers;
};

}  // namespace gridlens::cpu::instructions
