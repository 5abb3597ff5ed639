#pragma once

#include <unordered_map>

#include "core/ptx/lexer.hpp"
#include "core/ptx/module.hpp"

namespace gridlens::ptx {

inline constexpr int kMaxNesting = 200;

/// A constant integer expression.
std::uint64_t parseInteger(Lexer& lexer);
/// An integer or floating-point constant.
Operand parseConstant(Lexer& lexer);
/// Parentheses make a list in a call, and group an expression anywhere else.
Operand parseOperand(Lexer& lexer, bool inCall);

/// The bits that a constant has when read as `type`.
std::uint64_t constantBits(const Operand& constant, Type type);

/// How often each name stands in some operands.
using Mentions = std::unordered_map<std::string, unsigned>;
void countMentions(const Operand& operand, Mentions& mentions);

}  // namespace gridlens::ptx
