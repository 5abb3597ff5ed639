#pragma once

#include <map>
#include <tuple>

#include "core/directives/python_text.hpp"
#include "core/model/plan.hpp"
#include "core/queries/explain/python_formula.hpp"

namespace gridlens::explaining {

/// The body of a Python function, and a launch in which it runs.
struct PythonFunction {
  std::span<const PythonStatement> body;
  const Launch* launch = nullptr;
  bool isKernel = false;  // Otherwise its parameters are unknown.
};

/// Turns expressions of a Numba or Triton function into terms for one thread, by following names to their assignments.
class PythonReader {
 public:
  using Tokens = std::span<const CppToken>;
  using Parts = std::vector<PythonTerm::Part>;

  PythonReader(const PythonFunction& function, ThreadId thread) : m_function(function), m_thread(thread) {}

  /// An expression of statement number `at`. Nothing if it depends on data, or on a branch.
  std::optional<Parts> read(Tokens expression, std::size_t at);

  std::vector<PythonTerm> terms;
  std::optional<std::size_t> pointee;  // The array of the Triton pointer that was read.

 private:
  struct Place {
    std::size_t statement = 0;
    std::size_t axis = 0;  // Of a Triton tile, from the last: `rows[:, None]` stands on axis 1.
  };
  struct Unknown {};

  Parts partsOf(Tokens expression, Place place);
  Parts shielded(Tokens expression, Place place);
  void addOperand(Parts& parts, Tokens operand, Place place);
  std::size_t termOfCall(const std::string& function, Tokens arguments, Place place);
  std::size_t termOfName(const std::string& name, Place place);
  std::size_t define(const std::string& name, Place place);
  std::size_t assigned(const std::string& name, Place place);
  std::optional<std::size_t> carried(const std::string& name, Place loop);
  std::size_t loopVariable(std::size_t loop);
  std::size_t passOf(std::size_t loop);
  std::size_t gridTerm(const std::string& function, std::size_t axis);
  std::int64_t givenValue(std::string name);
  std::size_t add(PythonTerm term);
  PythonTerm::Part number(std::int64_t value, const std::string& name = "");

  const PythonFunction& m_function;
  ThreadId m_thread;
  std::map<std::tuple<std::string, std::size_t, std::size_t>, std::size_t> m_known;  // By name, statement and axis.
  int m_depth = 0;
};

/// The whole number that a launch passes under this name: "n", or Numba's "a.shape[0]".
std::optional<std::int64_t> integerArgument(const Launch& launch, std::string_view name);

}  // namespace gridlens::explaining
