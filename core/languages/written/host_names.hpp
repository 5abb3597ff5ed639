#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/compiler/cpp_tokens.hpp"

namespace gridlens::written {

using Tokens = std::span<const CppToken>;
using Renaming = std::map<std::string, std::string, std::less<>>;

enum class Notation { Cuda, Numba, Triton, CudaLink, Fortran, OpenCl };

/// What host code last gave a name.
struct Definition {
  std::string value;  // An expression of the directives; empty if it is none, as for `x.size(0)`.
  std::string type;   // "int" or "dim3"; empty if none is written or the directives lack it.
  bool isAtFileScope = false;
  bool isParameter = false;
  std::string multipleOf;  // What an assertion or an early exit demands of it.
};
using Definitions = std::map<std::string, Definition, std::less<>>;

/// The names that an expression of the directives reads.
std::set<std::string> namesIn(std::string_view expression);
/// With other text for some names, in parentheses where it needs them.
std::string renamed(std::string_view expression, const Renaming& renaming);

/// Follows the assignments of host code from top to bottom. It goes by tokens, since the code may be a fragment, use
/// types that we have no headers for, or be no C++ at all.
class HostNames {
 public:
  /// `helpers` holds the texts in which a macro or a function such as `cdiv` may be defined.
  HostNames(Tokens tokens, Notation notation, const std::vector<std::string_view>& helpers);

  /// Reads on up to this token.
  void advanceTo(std::size_t end);
  /// Those in scope.
  Definitions definitions() const;
  bool isAtFileScope() const { return m_scopes.size() == 1; }
  /// As an expression of the directives, or empty. What only the host can work out becomes a name: `x_size_0`.
  std::string expression(Tokens tokens) const;

 private:
  struct Helper {
    std::vector<std::string> parameters;
    std::string body;  // Empty if it is more than one `return`.
  };
  struct Scope {
    Definitions names;
    std::string condition;  // Of the `if` that it is the body of.
    int outerDepth = 0;
  };

  std::string_view word(std::size_t at) const { return at < m_tokens.size() ? m_tokens[at].text : ""; }
  bool endsStatement(std::size_t at) const;
  void readHelpers(std::string_view text);
  void readControl();
  void readDemands(std::size_t open, bool holds);
  void readName();
  Tokens valueAt(std::size_t at);
  std::string valueFor(const std::string& name, const std::string& value);
  void declare(const std::string& name, Definition definition);
  void assign(const std::string& name, std::string_view axis, std::string_view sign, std::string value);
  const Definition* find(std::string_view name) const;
  std::string translate(Tokens tokens, int depth) const;
  std::string term(Tokens tokens, std::size_t& at, int depth) const;

  Tokens m_tokens;
  Notation m_notation;
  bool m_isC;
  std::map<std::string, Helper, std::less<>> m_helpers;
  std::vector<Scope> m_scopes{1};
  Definitions m_parameters;  // Those of a function or template whose body has not begun.
  Renaming m_aliases;        // After `n = x.numel()`, x_numel is n.
  std::string m_type;        // Of the declaration that is being read.
  std::string m_condition;   // Under which the statement that is being read happens.
  std::string m_lastCondition;
  std::size_t m_at = 0;
  int m_depth = 0;  // In parentheses, or in a template's head.
};

}  // namespace gridlens::written
