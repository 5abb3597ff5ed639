#include "core/ptx/operands.hpp"

#include <bit>
#include <charconv>

namespace gridlens::ptx {
namespace {

using Kind = Operand::Kind;

Operand integer(std::uint64_t bits) { return {.kind = Kind::Integer, .bits = bits}; }

Operand parseNumber(Lexer& lexer) {
  if (lexer.match("WARP_SZ")) return integer(32);
  if (!lexer.at(Token::Kind::Number)) lexer.fail("a number");
  std::string_view text = lexer.peek().text;
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  Operand number{.kind = prefix == 'f' ? Kind::Float32 : prefix == 'd' ? Kind::Float64 : Kind::Integer};
  if (text.ends_with('U')) text.remove_suffix(1);
  const char* end = text.data() + text.size();
  std::from_chars_result read{};
  if (prefix == 'f' || prefix == 'd' || prefix == 'x' || prefix == 'b') {
    read = std::from_chars(&text[2], end, number.bits, prefix == 'b' ? 2 : 16);
  } else if (text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    read = std::from_chars(text.begin(), end, value);
    number = {.kind = Kind::Float64, .bits = std::bit_cast<std::uint64_t>(value)};
  } else {
    read = std::from_chars(text.begin(), end, number.bits, text[0] == '0' ? 8 : 10);
  }
  if (read.ec != std::errc() || read.ptr != end) lexer.fail("a number");
  lexer.next();
  return number;
}

int precedenceAt(const Lexer& lexer) {
  if (!lexer.at(Token::Kind::Symbol)) return 0;
  if (lexer.at("<<") || lexer.at(">>")) return 4;
  switch (lexer.peek().text[0]) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '+':
    case '-': return 5;
    case '*':
    case '/': return 6;
    default: return 0;
  }
}

std::uint64_t apply(const Lexer& lexer, char operation, std::uint64_t a, std::uint64_t b) {
  const auto signedA = static_cast<std::int64_t>(a);
  const auto signedB = static_cast<std::int64_t>(b);
  switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return signedA >> (b & 63);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default:
      if (b == 0) lexer.fail("a divisor other than zero");
      return signedB == -1 ? 0 - a : signedA / signedB;
  }
}

Operand parseExpression(Lexer& lexer, int lowest, int depth);

Operand parseUnary(Lexer& lexer, int depth) {
  if (depth > kMaxNesting) lexer.fail("less nesting");
  if (lexer.match("+")) return parseUnary(lexer, depth + 1);
  if (lexer.match("~")) return integer(~parseUnary(lexer, depth + 1).bits);
  if (lexer.match("-")) {
    Operand value = parseUnary(lexer, depth + 1);
    if (value.kind == Kind::Integer) return integer(0 - value.bits);
    value.bits ^= std::uint64_t{1} << (value.kind == Kind::Float32 ? 31 : 63);
    return value;
  }
  if (!lexer.match("(")) return parseNumber(lexer);
  Operand value = parseExpression(lexer, 1, depth + 1);
  lexer.expect(")");
  return value;
}

Operand parseExpression(Lexer& lexer, int lowest, int depth) {
  Operand left = parseUnary(lexer, depth);
  for (int precedence = precedenceAt(lexer); precedence >= lowest; precedence = precedenceAt(lexer)) {
    const char operation = lexer.next().text[0];
    const Operand right = parseExpression(lexer, precedence + 1, depth + 1);
    if (left.kind != Kind::Integer || right.kind != Kind::Integer) lexer.fail("integers in an expression");
    left.bits = apply(lexer, operation, left.bits, right.bits);
  }
  return left;
}

/// Only vmad negates a register with a minus. The lexer is a copy, for looking further ahead.
bool atName(Lexer lexer) {
  if (lexer.at("!")) return true;
  lexer.match("-");
  return lexer.at(Token::Kind::Word) && !lexer.at("WARP_SZ");
}

Operand parseName(Lexer& lexer) {
  Operand name;
  name.negated = lexer.match("!") || lexer.match("-");
  name.name = lexer.expect(Token::Kind::Word, "a name");
  if (lexer.at("+") || lexer.at("-")) name.bits = parseInteger(lexer);
  return name;
}

Operand parseNested(Lexer& lexer, bool inCall, int depth);

Operand parseItems(Lexer& lexer, Kind kind, std::string_view closer, int depth) {
  Operand group{.kind = kind};
  while (!lexer.match(closer)) {
    if (!group.items.empty()) lexer.expect(",");
    group.items.push_back(parseNested(lexer, false, depth + 1));
  }
  return group;
}

Operand parseNested(Lexer& lexer, bool inCall, int depth) {
  if (depth > kMaxNesting) lexer.fail("less nesting");
  Operand operand;
  if (lexer.match("[")) {
    operand = parseItems(lexer, Kind::Address, "]", depth);
    if (operand.items.empty()) lexer.fail("an address");
    operand.name = operand.items[0].name;
    operand.bits = operand.items[0].bits;
    operand.items.erase(operand.items.begin());  // What is left are a texture's coordinates.
    return operand;
  }
  if (inCall && lexer.match("(")) return parseItems(lexer, Kind::List, ")", depth);
  if (lexer.match("{"))
    operand = parseItems(lexer, Kind::Vector, "}", depth);
  else if (atName(lexer))
    operand = parseName(lexer);
  else
    return parseConstant(lexer);
  if (!lexer.match("|")) return operand;
  return {.kind = Kind::Pair, .items = {operand, parseName(lexer)}};
}

}  // namespace

Operand parseConstant(Lexer& lexer) { return parseExpression(lexer, 1, 0); }

std::uint64_t parseInteger(Lexer& lexer) {
  const Operand value = parseConstant(lexer);
  if (value.kind != Kind::Integer) lexer.fail("an integer");
  return value.bits;
}

Operand parseOperand(Lexer& lexer, bool inCall) { return parseNested(lexer, inCall, 0); }

std::uint64_t constantBits(const Operand& constant, Type type) {
  if (type.kind != Type::Kind::Float || type.paired || type.bits < 32) return constant.bits;
  if (constant.kind == (type.bits == 32 ? Kind::Float32 : Kind::Float64)) return constant.bits;
  auto value = static_cast<double>(static_cast<std::int64_t>(constant.bits));
  if (constant.kind == Kind::Float32) value = std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits));
  if (constant.kind == Kind::Float64) value = std::bit_cast<double>(constant.bits);
  if (type.bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

void countMentions(const Operand& operand, Mentions& mentions) {
  ++mentions[operand.name];
  for (const Operand& item : operand.items) countMentions(item, mentions);
}

}  // namespace gridlens::ptx
