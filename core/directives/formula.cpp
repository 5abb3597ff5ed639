#include "core/directives/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/directives/parser.hpp"

namespace gridlens {
namespace {

using Kind = Expr::Kind;
using Op = Formula::Op;

template <class Entry>
using Table = std::initializer_list<std::pair<std::string_view, Entry>>;

const Table<double (*)(double)> kFunctions{
    {"ceil", std::ceil}, {"floor", std::floor}, {"round", std::round}, {"trunc", std::trunc}, {"sqrt", std::sqrt},
    {"sin", std::sin},   {"cos", std::cos},     {"tan", std::tan},     {"tanh", std::tanh},   {"exp", std::exp},
    {"log", std::log},   {"log2", std::log2},   {"fabs", std::fabs}};
const Table<double (*)(double, double)> kFunctions2{
    {"pow", std::pow}, {"fmod", std::fmod}, {"fmin", std::fmin}, {"fmax", std::fmax}, {"atan2", std::atan2}};
const Table<Op> kArithmetic{{"+", Op::Add},    {"-", Op::Subtract}, {"*", Op::Multiply},
                            {"/", Op::Divide}, {"min", Op::Min},    {"max", Op::Max}};
const Table<Op> kIntegerOnly{{"%", Op::Remainder}, {"<<", Op::ShiftLeft}, {">>", Op::ShiftRight},
                             {"&", Op::And},       {"|", Op::Or},         {"^", Op::Xor}};
const Table<Op> kComparisons{{"<", Op::Less},         {">", Op::Less},   {"<=", Op::LessOrEqual},
                             {">=", Op::LessOrEqual}, {"==", Op::Equal}, {"!=", Op::NotEqual}};
const Table<Op> kElementNames{{"i", Op::Index}, {"row", Op::Row}, {"col", Op::Column}, {"random", Op::Random}};

template <class Entry>
std::optional<Entry> lookUp(const Table<Entry>& table, std::string_view name) {
  for (const auto& [key, entry] : table)
    if (key == name) return entry;
  return std::nullopt;
}

[[noreturn]] void fail(const Expr& expr, const std::string& message) {
  throw ExpressionError(message, expr.span.begin);
}

template <class... Operands>
Formula make(Op op, bool real, std::size_t offset, Operands... operands) {
  Formula formula{op, real, offset};
  (formula.operands.push_back(std::move(operands)), ...);
  return formula;
}

Formula constant(const Value& value, std::size_t offset) {
  if (std::holds_alternative<Tuple>(value))
    throw ExpressionError("this is a tuple where a number is needed; take its .x, .y or .z", offset);
  Formula formula{Op::Constant, std::holds_alternative<double>(value), offset};
  formula.constant = formula.real ? cellOf(std::get<double>(value)) : std::get<std::int64_t>(value);
  return formula;
}

Formula toReal(Formula formula) {
  const std::size_t offset = formula.offset;
  return formula.real ? std::move(formula) : make(Op::ToReal, true, offset, std::move(formula));
}

Formula convert(Formula operand, Scalar type, std::size_t offset) {
  Formula formula = make(Op::Convert, type == Scalar::F32 || type == Scalar::F64, offset, std::move(operand));
  formula.type = type;
  return formula;
}

Formula apply(double (*function)(double), Formula operand, std::size_t offset) {
  Formula formula = make(Op::Function, true, offset, toReal(std::move(operand)));
  formula.function = function;
  return formula;
}

/// C's usual arithmetic conversions: one double makes both doubles.
Formula arithmetic(Op op, Formula left, Formula right, std::size_t offset) {
  if (!left.real && !right.real) return make(op, false, offset, std::move(left), std::move(right));
  return make(op, true, offset, toReal(std::move(left)), toReal(std::move(right)));
}

Formula compare(Op op, Formula left, Formula right, std::size_t offset) {
  Formula formula = arithmetic(op, std::move(left), std::move(right), offset);
  formula.real = false;
  return formula;
}

Formula truthOf(Formula formula) {
  const std::size_t offset = formula.offset;
  return compare(Op::NotEqual, std::move(formula), {}, offset);
}

Formula roundedQuotient(bool up, Formula left, Formula right, std::size_t offset) {
  if (!left.real && !right.real)
    return make(up ? Op::CeilingDivide : Op::FloorDivide, false, offset, std::move(left), std::move(right));
  Formula quotient = arithmetic(Op::Divide, std::move(left), std::move(right), offset);
  return convert(apply(*lookUp(kFunctions, up ? "ceil" : "floor"), std::move(quotient), offset), Scalar::I64, offset);
}

/// An integer where Python's would be one.
Formula power(Formula base, Formula exponent, std::size_t offset) {
  const bool isWhole = !base.real && !exponent.real && exponent.op != Op::Negate;
  Formula formula = make(Op::Function2, true, offset, toReal(std::move(base)), toReal(std::move(exponent)));
  formula.function2 = *lookUp(kFunctions2, "pow");
  return convert(std::move(formula), isWhole ? Scalar::I64 : Scalar::F64, offset);
}

double nextPowerOfTwo(double number) { return number <= 1 ? number : std::exp2(std::ceil(std::log2(number))); }

class Compiler {
 public:
  explicit Compiler(const Names& names) : m_names(names) {}

  Formula compile(const Expr& expr) const {
    switch (expr.kind) {
      case Kind::Number: return constant(expr.value, expr.span.begin);
      case Kind::Name: return name(expr);
      case Kind::Member: return member(expr);
      case Kind::Subscript: return load(expr);
      case Kind::Call: return call(expr);
      case Kind::Unary: return unary(expr);
      case Kind::Binary: return binary(expr);
      case Kind::Conditional: return conditional(expr);
      case Kind::Cast:
        if (expr.name == "*") fail(expr, "a cast to a pointer goes around a whole argument, as in (float4*)(a + 4)");
        return convert(compile(expr.operands[0]), elementTypeNamed(expr.name)->scalar, expr.span.begin);
      case Kind::Text: fail(expr, "text stands only in file(\"…\")");
      case Kind::Axes:
      case Kind::List: break;
    }
    fail(expr, "this is a tuple or a list where a number is needed");
  }

 private:
  Formula name(const Expr& expr) const {
    const std::size_t offset = expr.span.begin;
    for (Cell depth = std::ssize(m_counters); depth-- > 0;)
      if (m_counters[depth] == expr.name) return {.op = Op::Counter, .offset = offset, .constant = depth};
    if (m_names.arrayNamed) {
      if (const auto op = lookUp(kElementNames, expr.name)) return make(*op, op == Op::Random, offset);
      if (m_names.arrayNamed(expr.name) != nullptr) return load(expr);
    }
    return constant(m_names.valueOf(expr), offset);
  }

  Formula member(const Expr& expr) const {
    const Value value = evaluate(expr.operands[0], m_names);
    if (!std::holds_alternative<Tuple>(value))
      fail(expr, fmt::format("a number has no .{}; only a tuple does", expr.name));
    if (expr.name != "x" && expr.name != "y" && expr.name != "z")
      fail(expr, fmt::format("a tuple has .x, .y and .z, but no .{}", expr.name));
    return constant(std::get<Tuple>(value)[expr.name[0] - 'x'], expr.span.begin);
  }

  Formula load(const Expr& expr) const {
    if (!m_names.arrayNamed)
      fail(expr, fmt::format("{}[…] can be read only in a buffer's contents or an expectation", expr.name));
    const Array* array = m_names.arrayNamed(expr.name);
    if (array == nullptr) fail(expr, fmt::format("no buffer named '{}' is declared above this line", expr.name));
    if (array->startsUninitialized)
      fail(expr, fmt::format("'{0}' is an out buffer with no first values to read{1}", expr.name,
                             m_names.finalArrayNamed ? fmt::format("; final({}) is its last value", expr.name) : ""));
    return load(expr, array);
  }

  Formula finalValue(const Expr& call) const {
    if (!m_names.finalArrayNamed) fail(call, "final(…) stands only in an expectation");
    const bool namesOne =
        call.operands.size() == 1 && (call.operands[0].kind == Kind::Name || call.operands[0].kind == Kind::Subscript);
    if (!namesOne) fail(call, "final takes a buffer or one of its elements, as in final(b) or final(b[i + 1])");
    const Expr& element = call.operands[0];
    const Array* array = m_names.finalArrayNamed(element.name);
    if (array == nullptr) fail(element, fmt::format("there is no buffer named '{}'", element.name));
    return load(element, array);
  }

  Formula sum(const Expr& call) const {
    if (call.operands.size() != 3 || call.operands[0].kind != Kind::Name)
      fail(call, "sum takes a new name, a count and a term, as in sum(k, n, a[k]), where k runs from 0 to n - 1");
    Compiler inner = *this;
    inner.m_counters.push_back(call.operands[0].name);
    Formula count = convert(compile(call.operands[1]), Scalar::I64, call.operands[1].span.begin);
    Formula term = inner.compile(call.operands[2]);
    const bool real = term.real;
    return make(Op::Sum, real, call.span.begin, std::move(count), std::move(term));
  }

  Formula load(const Expr& expr, const Array* array) const {
    if (expr.operands.size() > 1 && expr.operands.size() != array->shape.size())
      fail(expr, fmt::format("'{}' is {}-dimensional, but has {} subscripts here", expr.name, array->shape.size(),
                             expr.operands.size()));
    Formula formula = make(Op::Load, array->type.isFloating(), expr.span.begin);
    formula.array = array;
    for (const Expr& subscript : expr.operands)
      formula.operands.push_back(convert(compile(subscript), Scalar::I64, subscript.span.begin));
    if (expr.operands.empty()) formula.operands.push_back(make(Op::Index, false, expr.span.begin));
    return formula;
  }

  Formula integer(const Expr& operand, const Expr& user) const {
    Formula formula = compile(operand);
    if (formula.real)
      fail(operand, fmt::format("'{}' takes integers, and this is a double; cast it with (int)", user.name));
    return formula;
  }

  Formula unary(const Expr& expr) const {
    const std::size_t offset = expr.span.begin;
    if (expr.name == "&") fail(expr, "'&' stands only before a buffer's element in a launch's argument");
    if (expr.name == "~") return make(Op::Complement, false, offset, integer(expr.operands[0], expr));
    Formula operand = compile(expr.operands[0]);
    if (expr.name == "+") return operand;
    if (expr.name == "!") return compare(Op::Equal, std::move(operand), {}, offset);
    const bool real = operand.real;
    return make(Op::Negate, real, offset, std::move(operand));
  }

  Formula binary(const Expr& expr) const {
    const std::size_t offset = expr.span.begin;
    if (const auto op = lookUp(kIntegerOnly, expr.name)) {
      Formula left = integer(expr.operands[0], expr);
      return make(*op, false, offset, std::move(left), integer(expr.operands[1], expr));
    }
    Formula left = compile(expr.operands[0]);
    Formula right = compile(expr.operands[1]);
    if (expr.name == "//") return roundedQuotient(false, std::move(left), std::move(right), offset);
    if (expr.name == "**") return power(std::move(left), std::move(right), offset);
    if (expr.name == "/" && m_exactDivision) left = toReal(std::move(left));
    if (const auto op = lookUp(kArithmetic, expr.name))
      return arithmetic(*op, std::move(left), std::move(right), offset);
    if (const auto op = lookUp(kComparisons, expr.name)) {
      if (expr.name[0] == '>') std::swap(left, right);
      return compare(*op, std::move(left), std::move(right), offset);
    }
    Formula test = truthOf(std::move(left));
    if (expr.name == "&&")
      return make(Op::Select, false, offset, std::move(test), truthOf(std::move(right)), Formula{});
    return make(Op::Select, false, offset, std::move(test), constant(std::int64_t{1}, offset),
                truthOf(std::move(right)));
  }

  Formula conditional(const Expr& expr) const {
    Formula test = truthOf(compile(expr.operands[0]));
    Formula whenTrue = compile(expr.operands[1]);
    Formula formula = arithmetic(Op::Select, std::move(whenTrue), compile(expr.operands[2]), expr.span.begin);
    formula.operands.insert(formula.operands.begin(), std::move(test));
    return formula;
  }

  Formula argument(const Expr& call, std::size_t index, std::size_t count) const {
    if (call.operands.size() != count)
      fail(call, fmt::format("{} takes {}, not {}", call.name, count == 1 ? "one argument" : "two arguments",
                             call.operands.size()));
    return compile(call.operands[index]);
  }

  Formula call(const Expr& expr) const {
    const std::size_t offset = expr.span.begin;
    const std::string& name = expr.name;
    if (name == "Ceiling" || name == "Floor") {
      Compiler exact = *this;
      exact.m_exactDivision = true;
      return exact.exactlyRounded(expr);
    }
    if (name == "final") return finalValue(expr);
    if (name == "sum" && m_names.arrayNamed) return sum(expr);
    if (name == "cdiv") return roundedQuotient(true, argument(expr, 0, 2), argument(expr, 1, 2), offset);
    if (name == "next_power_of_2")
      return convert(apply(nextPowerOfTwo, argument(expr, 0, 1), offset), Scalar::I64, offset);
    if (const auto op = lookUp(kArithmetic, name))
      return arithmetic(*op, argument(expr, 0, 2), argument(expr, 1, 2), offset);
    if (name == "abs") {
      Formula operand = argument(expr, 0, 1);
      const bool real = operand.real;
      return make(Op::Abs, real, offset, std::move(operand));
    }
    const bool single = name.ends_with('f');
    const std::string_view stem = std::string_view(name).substr(0, name.size() - (single ? 1 : 0));
    const Scalar type = single ? Scalar::F32 : Scalar::F64;
    if (const auto function = lookUp(kFunctions, stem))
      return convert(apply(*function, argument(expr, 0, 1), offset), type, offset);
    if (const auto function = lookUp(kFunctions2, stem)) {
      Formula formula = make(Op::Function2, true, offset, toReal(argument(expr, 0, 2)), toReal(argument(expr, 1, 2)));
      formula.function2 = *function;
      return convert(std::move(formula), type, offset);
    }
    if (const auto value = m_names.valueOfCall ? m_names.valueOfCall(expr) : std::nullopt)
      return constant(*value, offset);
    if (name == "sizeof" && expr.operands.size() == 1)
      fail(expr, fmt::format("the size of '{}' is not known here; write its number of bytes", expr.operands[0].name));
    if (name == "sum") fail(expr, "sum(…) stands only in a buffer's contents or an expectation");
    if (name == "cover") fail(expr, "cover(…) stands only as the whole grid of a launch");
    if (name == "file") fail(expr, "file(\"…\") stands only as the whole contents of a buffer");
    fail(expr,
         fmt::format("there is no function '{}' here; directives have cdiv, min, max, abs, ceil, floor, sqrt, sin, "
                     "cos, exp, log and pow, and the source's macros and constexpr functions",
                     name));
  }

  Formula exactlyRounded(const Expr& expr) const {
    const bool up = expr.name == "Ceiling";
    if (expr.operands.size() == 1 && expr.operands[0].is(Kind::Binary, "/"))
      return roundedQuotient(up, argument(expr.operands[0], 0, 2), argument(expr.operands[0], 1, 2), expr.span.begin);
    return roundedQuotient(up, argument(expr, 0, 1), constant(std::int64_t{1}, 0), expr.span.begin);
  }

  const Names& m_names;
  bool m_exactDivision = false;         // Within Ceiling[…], `/` does not truncate.
  std::vector<std::string> m_counters;  // Of the sums around the expression, the outermost first.
};

Value valueOf(const Formula& formula) {
  const Cell cell = FormulaRunner().run(formula, 0, 1)[0];
  return formula.real ? Value(realOf(cell)) : Value(cell);
}

}  // namespace

Formula compileFormula(const Expr& expr, const Names& names) { return Compiler(names).compile(expr); }

Value evaluate(const Expr& expr, const Names& names) {
  if (expr.kind == Kind::Number) return expr.value;
  if (expr.kind == Kind::Name) return names.valueOf(expr);
  const Names constants{.valueOf = names.valueOf, .valueOfCall = names.valueOfCall};
  if (expr.kind != Kind::Axes && expr.kind != Kind::List) return valueOf(compileFormula(expr, constants));
  if (expr.operands.empty() || expr.operands.size() > 3)
    fail(expr, fmt::format("a tuple has one to three numbers, not {}", expr.operands.size()));
  Tuple tuple{1, 1, 1};
  for (std::size_t axis = 0; axis < expr.operands.size(); ++axis)
    tuple[axis] = integerOf(evaluate(expr.operands[axis], constants), expr.operands[axis].span.begin);
  return tuple;
}

std::int64_t integerOf(const Value& value, std::size_t offset) {
  return std::get<std::int64_t>(convertTo("int64_t", value, offset));
}

Tuple tupleOf(const Value& value, std::size_t offset) {
  return std::holds_alternative<Tuple>(value) ? std::get<Tuple>(value) : Tuple{integerOf(value, offset), 1, 1};
}

Value convertTo(const std::string& type, const Value& value, std::size_t offset) {
  if (type == "dim3") return tupleOf(value, offset);
  const auto element = elementTypeNamed(type);
  return element ? valueOf(convert(constant(value, offset), element->scalar, offset)) : value;
}

}  // namespace gridlens
