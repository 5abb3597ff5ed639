#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/languages/cuda/outline.hpp"
#include "core/model/plan.hpp"

namespace gridlens::advice {

using cuda::TokenRange;

/// `name[…]` or `name[…][…]` in the source.
struct Subscript {
  std::size_t name = 0;
  TokenRange index;  // Between the outermost brackets.
};

/// `left < right`, or another ordering.
struct Comparison {
  TokenRange left;
  TokenRange right;

  std::size_t sign() const { return left.end; }
  TokenRange whole() const { return {left.begin, right.end}; }
};

/// One function of the user's file in one launch, read as tokens. It knows no scopes and no macros with arguments,
/// so what it says is a lead for the run to confirm.
class FunctionText {
 public:
  /// The function that holds `line`, else the launch's kernel. Its body is empty if that is not in the user's file.
  FunctionText(const cuda::SourceFiles& sources, const cuda::Outline& outline, const Experiment& experiment,
               const LaunchPlan& plan, const Launch& launch, int line);

  const cuda::Code& code() const { return m_file.code; }
  /// The text that edits refer to.
  std::string_view source() const { return m_plan.source; }
  TokenRange body() const { return m_body; }
  int lineOf(std::size_t token) const { return code().tokens[token].line; }
  /// An edit of the plan's source. An empty range inserts before its first token.
  TextEdit replace(TokenRange range, std::string replacement) const;

  /// The array that a name stands for, as an index into LaunchPlan::arrays.
  std::optional<std::size_t> arrayNamed(std::size_t token) const;
  std::vector<Subscript> subscripts() const;
  /// Those that may be on this array, on this line or, for line 0, on any.
  std::vector<Subscript> subscriptsOf(std::optional<std::size_t> array, int line) const;
  /// Those that end before this token.
  std::vector<Comparison> comparisonsBefore(std::size_t token) const;

  /// The opening braces around a range, from the innermost to the function's own.
  std::vector<std::size_t> bracesAround(TokenRange range) const;
  /// The statement that holds a token, among those directly within this brace.
  TokenRange statementOf(std::size_t token, std::size_t brace) const;

  bool isVariable(std::size_t token) const;
  /// Whether it is a `*` that multiplies.
  bool isProduct(std::size_t token) const;
  /// From this token to the comma, semicolon or parenthesis that ends it.
  TokenRange expressionAt(std::size_t token) const;
  /// What was last assigned to this variable above it.
  std::optional<TokenRange> definitionOf(std::size_t token) const;
  /// The range, then the definitions of its variables, and so on.
  std::vector<TokenRange> feeding(TokenRange range) const;
  /// Whether one of these words goes into the range's value.
  bool dependsOn(TokenRange range, std::string_view words) const;
  bool dependsOnThread(TokenRange range, int axis) const;

  /// The range's value in this thread or, without one, in every thread. Nothing where that takes running the code.
  std::optional<std::int64_t> valueOf(TokenRange range, std::optional<ThreadId> thread = {}) const;
  /// blockIdx * blockDim + threadIdx on one axis.
  std::uint64_t positionOf(ThreadId thread, int axis) const;
  /// Whether the range's value is that, however it is spelled.
  bool isPosition(TokenRange range, int axis) const;
  /// The kernel's integer parameters, with what this launch gives them.
  const std::map<std::string, std::int64_t, std::less<>>& parameters() const { return m_parameters; }
  /// The one parameter that has this value, else the number.
  std::string nameOf(std::int64_t value) const;

 private:
  class Evaluation;

  std::optional<TokenRange> definitionOf(std::string_view name, std::size_t before) const;
  bool isUpdated(std::string_view name) const;

  const cuda::SourceFile& m_file;
  const Experiment& m_experiment;
  const LaunchPlan& m_plan;
  const Launch& m_launch;
  TokenRange m_body;
  bool m_isKernel = false;
  std::map<std::string, std::int64_t, std::less<>> m_parameters;
  std::map<std::string_view, std::vector<std::size_t>> m_assignments;  // Where each name stands before a "=".
  std::set<std::string_view> m_stepped;                                // The names that meet ++, += and their kin.
};

}  // namespace gridlens::advice
