#pragma once

#include <cstdint>

#include "core/ptx/module.hpp"

// What resources/headers/step_marks.h plants in a kernel.

namespace gridlens::tracing {

struct Mark {
  enum class Kind : std::uint8_t { Statement, Enter, Leave, EndOfTurn, SetVariable, UnsetVariable, Reference };

  Kind kind = Kind::Statement;
  std::uint32_t number = 0;  // Rising along a line.
  unsigned scope = 0;        // How many of the function's variables are in scope before it.
  int line = 0;
  int lastLine = 0;
};

Mark markOf(std::uint64_t tag);
/// Its second operand is then the tag.
bool isMark(const ptx::Instruction& instruction);
/// Its operands after the first are then the variable's address, the address of its name, and the tag.
bool isWatch(const ptx::Instruction& instruction);
/// Whether it belongs to the marks, and not to the user's code.
bool isPlanted(const ptx::Module& module, const ptx::Instruction& instruction);

}  // namespace gridlens::tracing
