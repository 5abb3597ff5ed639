#pragma once

#include <functional>
#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/directives/expression.hpp"
#include "core/directives/numbers.hpp"
#include "core/model/plan.hpp"

namespace gridlens {

/// An expression with its names resolved and each operation's type decided.
struct Formula {
  enum class Op {
    Constant,
    Index,
    Row,
    Column,
    Random,
    Load,
    Sum,      // Of operands[1], for each value of a counter below operands[0].
    Counter,  // `constant` says which sum's, counting from the outermost.
    ToReal,
    Convert,
    Function,
    Function2,
    Select,
    Negate,
    Complement,
    Abs,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    CeilingDivide,
    FloorDivide,
    Min,
    Max,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
  };
  Op op = Op::Constant;
  bool real = false;  // Of the result.
  std::size_t offset = 0;
  std::vector<Formula> operands;
  Cell constant = 0;
  Scalar type = Scalar::I64;  // To convert to.
  const Array* array = nullptr;
  double (*function)(double) = nullptr;
  double (*function2)(double, double) = nullptr;
};

/// What an expression's names stand for.
struct Names {
  /// Throws ExpressionError for a name that has no value.
  std::function<Value(const Expr& name)> valueOf;
  /// Set for a buffer's contents only, which also brings in i, row, col and random. Null for an unknown array.
  std::function<const Array*(const std::string& name)> arrayNamed;
  /// Set for an expectation only: the array with its contents after the last launch.
  std::function<const Array*(const std::string& name)> finalArrayNamed;
  /// A call that is none of the directives' own, or `sizeof`. Empty if the source has no such name either.
  std::function<std::optional<Value>(const Expr& call)> valueOfCall;
};

// All of these throw ExpressionError.

Formula compileFormula(const Expr& expr, const Names& names);

/// The value of an expression that depends on no element. It may be a tuple.
Value evaluate(const Expr& expr, const Names& names);
/// The value as C would convert it to an integer.
std::int64_t integerOf(const Value& value, std::size_t offset);
/// A number n is (n, 1, 1).
Tuple tupleOf(const Value& value, std::size_t offset);
/// The value in a variable of this type: "dim3", a TYPE, or empty to keep it.
Value convertTo(const std::string& type, const Value& value, std::size_t offset);

/// Works a formula out for a run of elements, with one tight loop for each operation.
class FormulaRunner {
 public:
  /// `array` gives i, row and col their shape. Its name and `seed` decide what `random` is.
  explicit FormulaRunner(std::size_t maxCount = 1, const Array* array = nullptr, std::uint64_t seed = 0,
                         std::stop_token stop = {});

  /// The cells are valid until the next call. Throws Cancelled too.
  std::span<const Cell> run(const Formula& formula, std::uint64_t first, std::size_t count);

 private:
  using Cells = std::span<Cell>;

  /// Leaves the result in scratch(slot). Where `active` is zero, an unchosen branch is being worked out: no fault.
  Cells compute(const Formula& formula, std::size_t slot, const Cell* active);
  Cells scratch(std::size_t slot);
  void leaf(const Formula& formula, Cells out) const;
  void select(const Formula& formula, std::size_t slot, const Cell* active);
  void load(const Formula& formula, std::size_t slot, const Cell* active);
  void sum(const Formula& formula, std::size_t slot, const Cell* active);
  const std::vector<Cell>& runningSums(const Formula& formula, std::size_t slot, Cell terms);
  void unary(const Formula& formula, Cells cells, const Cell* active) const;
  void integerBinary(const Formula& formula, Cells left, Cells right, const Cell* active) const;
  [[noreturn]] void fail(const Formula& formula, const std::string& message, std::size_t at) const;

  std::size_t m_maxCount;
  const Array* m_array;
  std::uint64_t m_seed = 0;
  std::uint64_t m_first = 0;
  std::size_t m_count = 0;
  std::vector<std::vector<Cell>> m_scratch;
  std::stop_token m_stop;

  /// The counter of a sum that is being worked out: `first` in the first cell, and `step` more in each next one.
  struct Counter {
    Cell first = 0;
    Cell step = 0;
  };
  std::vector<Counter> m_counters;
  double m_repeats = 1;  // How often the enclosing sums work out each cell.
  std::map<const Formula*, std::vector<Cell>> m_runningSums;
};

}  // namespace gridlens
