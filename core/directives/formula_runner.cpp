#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/base/limits.hpp"
#include "core/directives/formula.hpp"
#include "core/directives/parser.hpp"

namespace gridlens {
namespace {

using Op = Formula::Op;
using Bits = std::uint64_t;  // Wraps where a signed integer would overflow.

/// SplitMix64's finaliser. Hashing the index makes an element's number independent of the buffer's size.
Bits mix(Bits bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// left = operation(left, right), with the cells read as T.
template <class T, class Operation>
void combine(std::span<Cell> left, std::span<const Cell> right, Operation operation) {
  for (std::size_t at = 0; at < left.size(); ++at) {
    const auto result = operation(std::bit_cast<T>(left[at]), std::bit_cast<T>(right[at]));
    if constexpr (std::is_floating_point_v<decltype(result)>)
      left[at] = cellOf(result);
    else
      left[at] = static_cast<Cell>(result);
  }
}

/// What integers and doubles have in common. Returns false for any other operation.
template <class Ordered, class Wrapping>
bool commonBinary(Op op, std::span<Cell> left, std::span<const Cell> right) {
  switch (op) {
    case Op::Add: combine<Wrapping>(left, right, std::plus()); break;
    case Op::Subtract: combine<Wrapping>(left, right, std::minus()); break;
    case Op::Multiply: combine<Wrapping>(left, right, std::multiplies()); break;
    case Op::Min: combine<Ordered>(left, right, [](Ordered a, Ordered b) { return std::min(a, b); }); break;
    case Op::Max: combine<Ordered>(left, right, [](Ordered a, Ordered b) { return std::max(a, b); }); break;
    case Op::Less: combine<Ordered>(left, right, std::less()); break;
    case Op::LessOrEqual: combine<Ordered>(left, right, std::less_equal()); break;
    case Op::Equal: combine<Ordered>(left, right, std::equal_to()); break;
    case Op::NotEqual: combine<Ordered>(left, right, std::not_equal_to()); break;
    default: return false;
  }
  return true;
}

struct Division {
  Cell quotient;
  Cell remainder;
};

Division divide(Cell a, Cell b) {
  if (((a | b) >> 32) == 0) {  // Several times quicker on older processors.
    const auto narrowA = static_cast<std::uint32_t>(a);
    const auto narrowB = static_cast<std::uint32_t>(b);
    return {narrowA / narrowB, narrowA % narrowB};
  }
  if (b == -1) return {static_cast<Cell>(-static_cast<Bits>(a)), 0};  // The processor traps on INT64_MIN / -1.
  return {a / b, a % b};
}

Cell ceilingDivide(Cell a, Cell b) {
  const auto [quotient, remainder] = divide(a, b);
  return quotient + (remainder != 0 && (a < 0) == (b < 0) ? 1 : 0);
}

Cell floorDivide(Cell a, Cell b) {
  const auto [quotient, remainder] = divide(a, b);
  return quotient - (remainder != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// Whether a term is the same for every element, and for every step of the sums outside its own.
bool dependsOnlyOnCounter(const Formula& term, Cell counter) {
  if (term.op == Op::Counter) return term.constant == counter;
  if (term.op == Op::Index || term.op == Op::Row || term.op == Op::Column || term.op == Op::Random ||
      term.op == Op::Sum)
    return false;
  return std::ranges::all_of(term.operands, [&](const Formula& each) { return dependsOnlyOnCounter(each, counter); });
}

Cell added(Cell total, Cell term, bool real) {
  return real ? cellOf(realOf(total) + realOf(term)) : static_cast<Cell>(static_cast<Bits>(total) + term);
}

bool isActive(const Cell* active, std::size_t at) { return active == nullptr || active[at] != 0; }

}  // namespace

FormulaRunner::FormulaRunner(std::size_t maxCount, const Array* array, std::uint64_t seed, std::stop_token stop)
    : m_maxCount(maxCount), m_array(array), m_seed(mix(seed)), m_stop(std::move(stop)) {
  if (array != nullptr)
    for (const char c : array->name) m_seed = mix(m_seed + static_cast<unsigned char>(c));
}

std::span<const Cell> FormulaRunner::run(const Formula& formula, std::uint64_t first, std::size_t count) {
  m_first = first;
  m_count = count;
  return compute(formula, 0, nullptr);
}

FormulaRunner::Cells FormulaRunner::scratch(std::size_t slot) {
  while (m_scratch.size() <= slot) m_scratch.emplace_back(m_maxCount);
  return {m_scratch[slot].data(), m_count};
}

void FormulaRunner::fail(const Formula& formula, const std::string& message, std::size_t at) const {
  const bool isOfElement = m_array != nullptr && (m_counters.empty() || m_counters.back().step == 0);
  const std::string element = isOfElement ? ", for " + m_array->subscript(static_cast<Cell>(m_first + at)) : "";
  throw ExpressionError(message + element, formula.offset);
}

FormulaRunner::Cells FormulaRunner::compute(const Formula& formula, std::size_t slot, const Cell* active) {
  const Cells out = scratch(slot);
  if (formula.operands.empty()) {
    leaf(formula, out);
  } else if (formula.op == Op::Select) {
    select(formula, slot, active);
  } else if (formula.op == Op::Load) {
    load(formula, slot, active);
  } else if (formula.op == Op::Sum) {
    sum(formula, slot, active);
  } else if (formula.operands.size() == 1) {
    unary(formula, compute(formula.operands[0], slot, active), active);
  } else {
    compute(formula.operands[0], slot, active);
    const Cells right = compute(formula.operands[1], slot + 1, active);
    if (!formula.operands[0].real)
      integerBinary(formula, out, right, active);
    else if (formula.op == Op::Function2)
      combine<double>(out, right, formula.function2);
    else if (!commonBinary<double, double>(formula.op, out, right))
      combine<double>(out, right, std::divides());
  }
  return out;
}

void FormulaRunner::leaf(const Formula& formula, Cells out) const {
  if (formula.op == Op::Constant) {
    std::ranges::fill(out, formula.constant);
  } else if (formula.op == Op::Index) {
    std::iota(out.begin(), out.end(), static_cast<Cell>(m_first));
  } else if (formula.op == Op::Counter) {
    auto [next, step] = m_counters[formula.constant];
    for (Cell& cell : out) cell = std::exchange(next, next + step);
  } else if (formula.op == Op::Random) {
    // 24 bits, so that it is still below 1 as a float.
    Bits index = m_first;
    for (Cell& cell : out) cell = cellOf(static_cast<Cell>(mix(m_seed + ++index * 0x9E3779B97F4A7C15) >> 40) * 0x1p-24);
  } else {
    const auto& shape = m_array->shape;
    const Bits columns = shape.empty() ? 1 : shape.back();
    const Bits rows = shape.size() < 2 ? 1 : shape[shape.size() - 2];
    Bits column = m_first % columns;
    Bits row = m_first / columns % rows;
    for (Cell& cell : out) {
      cell = static_cast<Cell>(formula.op == Op::Row ? row : column);
      if (++column < columns) continue;
      column = 0;
      row = row + 1 == rows ? 0 : row + 1;
    }
  }
}

void FormulaRunner::select(const Formula& formula, std::size_t slot, const Cell* active) {
  const Cells test = compute(formula.operands[0], slot, active);
  const Cells chosen = scratch(slot + 1);
  const auto branch = [&](std::size_t operand, bool when) {
    for (std::size_t at = 0; at < m_count; ++at) chosen[at] = isActive(active, at) && (test[at] != 0) == when ? 1 : 0;
    return compute(formula.operands[operand], slot + 1 + operand, chosen.data());
  };
  const Cells whenTrue = branch(1, true);
  const Cells whenFalse = branch(2, false);
  for (std::size_t at = 0; at < m_count; ++at) test[at] = test[at] != 0 ? whenTrue[at] : whenFalse[at];
}

void FormulaRunner::load(const Formula& formula, std::size_t slot, const Cell* active) {
  const Array& array = *formula.array;
  const Cells flat = scratch(slot);
  std::ranges::fill(flat, 0);
  for (std::size_t axis = 0; axis < formula.operands.size(); ++axis) {
    const Bits size = formula.operands.size() == 1 ? array.elements() : array.shape[axis];
    const Cells index = compute(formula.operands[axis], slot + 1, active);
    for (std::size_t at = 0; at < m_count; ++at) {
      if (!isActive(active, at)) continue;
      if (static_cast<Bits>(index[at]) >= size)
        fail(formula,
             fmt::format("the subscript {} is outside '{}', whose size there is {}", index[at], array.name, size), at);
      flat[at] = static_cast<Cell>(flat[at] * size + index[at]);
    }
  }
  for (std::size_t at = 0; at < m_count; ++at) {
    const bool stored = array.contents && isActive(active, at);
    flat[at] = stored ? loadCell(array.type.scalar, array.contents->data() + flat[at] * array.type.bytes) : 0;
  }
}

void FormulaRunner::sum(const Formula& formula, std::size_t slot, const Cell* active) {
  constexpr double kMostTerms = 2e10;  // A few minutes.
  const Cells totals = scratch(slot);
  const Cells counts = compute(formula.operands[0], slot + 1, active);
  for (std::size_t at = 0; at < m_count; ++at) counts[at] = isActive(active, at) ? std::max<Cell>(counts[at], 0) : 0;
  const Cell longest = std::ranges::max(counts);
  if (std::cmp_less_equal(longest, limits().memoryBytes / sizeof(float)) &&
      dependsOnlyOnCounter(formula.operands[1], std::ssize(m_counters))) {
    const std::vector<Cell>& sums = runningSums(formula, slot + 2, longest);
    std::ranges::transform(counts, totals.begin(), [&](Cell count) { return sums[count]; });
    return;
  }

  const double outer = std::exchange(m_repeats, m_repeats * static_cast<double>(longest));
  if (m_repeats * static_cast<double>(std::max<std::uint64_t>(m_array->elements(), 8)) > kMostTerms)
    throw ExpressionError("this sum has too many terms; let a kernel work it out, and expect final(…) of its buffer",
                          formula.offset);
  std::ranges::fill(totals, 0);
  const Cells running = scratch(slot + 2);
  m_counters.emplace_back();
  for (Cell step = 0; step < longest; ++step) {
    throwIfCancelled(m_stop);
    m_counters.back().first = step;
    std::ranges::transform(counts, running.begin(), [&](Cell count) { return step < count ? 1 : 0; });
    const Cells terms = compute(formula.operands[1], slot + 3, running.data());
    for (std::size_t at = 0; at < m_count; ++at)
      if (running[at] != 0) totals[at] = added(totals[at], terms[at], formula.real);
  }
  m_counters.pop_back();
  m_repeats = outer;
}

/// Element N is the sum of the first N terms. They are kept, so that a scan takes linear time.
const std::vector<Cell>& FormulaRunner::runningSums(const Formula& formula, std::size_t slot, Cell terms) {
  std::vector<Cell>& sums = m_runningSums.try_emplace(&formula, 1, 0).first->second;
  const std::size_t elements = m_count;
  while (std::ssize(sums) <= terms) {
    throwIfCancelled(m_stop);
    m_count = std::min<std::size_t>(m_maxCount, terms + 1 - sums.size());
    m_counters.push_back({std::ssize(sums) - 1, 1});
    for (const Cell term : compute(formula.operands[1], slot, nullptr))
      sums.push_back(added(sums.back(), term, formula.real));
    m_counters.pop_back();
  }
  m_count = elements;
  return sums;
}

void FormulaRunner::unary(const Formula& formula, Cells cells, const Cell* active) const {
  const bool real = formula.operands[0].real;
  const auto each = [&](auto operation) {
    for (Cell& cell : cells) cell = operation(cell);
  };
  const auto negate = [](Cell cell) { return static_cast<Cell>(-static_cast<Bits>(cell)); };
  switch (formula.op) {
    case Op::ToReal: each([](Cell cell) { return cellOf(static_cast<double>(cell)); }); return;
    case Op::Function: each([&](Cell cell) { return cellOf(formula.function(realOf(cell))); }); return;
    case Op::Complement: each([](Cell cell) { return ~cell; }); return;
    case Op::Negate: each([&](Cell cell) { return real ? cellOf(-realOf(cell)) : negate(cell); }); return;
    case Op::Abs:
      each([&](Cell cell) { return real ? cellOf(std::fabs(realOf(cell))) : cell < 0 ? negate(cell) : cell; });
      return;
    default: break;
  }
  if (formula.type == (real ? Scalar::F64 : Scalar::I64)) return;
  for (std::size_t at = 0; at < m_count; ++at) {
    std::array<std::byte, sizeof(Cell)> element{};
    if (storeCells(formula.type, cells.subspan(at, 1), real, element.data()) == 0 && isActive(active, at))
      fail(formula, fmt::format("{} does not fit in an integer", toString(Value(realOf(cells[at])))), at);
    cells[at] = loadCell(formula.type, element.data());
  }
}

void FormulaRunner::integerBinary(const Formula& formula, Cells left, Cells right, const Cell* active) const {
  switch (formula.op) {
    case Op::And: combine<Cell>(left, right, std::bit_and()); return;
    case Op::Or: combine<Cell>(left, right, std::bit_or()); return;
    case Op::Xor: combine<Cell>(left, right, std::bit_xor()); return;
    default:
      if (commonBinary<Cell, Bits>(formula.op, left, right)) return;
  }
  const bool shifts = formula.op == Op::ShiftLeft || formula.op == Op::ShiftRight;
  for (std::size_t at = 0; at < m_count; ++at) {
    if (shifts ? static_cast<Bits>(right[at]) < 64 : right[at] != 0) continue;
    if (isActive(active, at))
      fail(formula, shifts ? fmt::format("a shift by {} is not between 0 and 63", right[at]) : "division by zero", at);
    right[at] = 1;
  }
  switch (formula.op) {
    case Op::ShiftLeft: combine<Bits>(left, right, [](Bits a, Bits b) { return a << b; }); break;
    case Op::ShiftRight: combine<Cell>(left, right, [](Cell a, Cell b) { return a >> b; }); break;
    case Op::Divide: combine<Cell>(left, right, [](Cell a, Cell b) { return divide(a, b).quotient; }); break;
    case Op::Remainder: combine<Cell>(left, right, [](Cell a, Cell b) { return divide(a, b).remainder; }); break;
    case Op::CeilingDivide: combine<Cell>(left, right, ceilingDivide); break;
    default: combine<Cell>(left, right, floorDivide);
  }
}

}  // namespace gridlens
