#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text_edit.hpp"
#include "core/compiler/constant_values.hpp"
#include "core/directives/expression.hpp"

namespace gridlens {

struct Source;

/// A macro; or a `const`, `constexpr` or enumerator outside functions; or a global of a Python file.
struct SourceConstant {
  bool isMacro = false;
  std::string type;          // Of a variable; empty where its value decides.
  std::string text;          // Its definition, not yet evaluated.
  std::optional<Span> span;  // Of the definition in Source::text; empty for -D and for a header's.
  int line = 0;              // 0 where `span` is empty.
  std::string name;          // With its scope.
  bool takesArguments = false;

  /// Its definition is one number, whose value needs no compiler.
  bool isLiteral() const;
};

using SourceConstantTable = std::map<std::string, SourceConstant, std::less<>>;

/// What a source defines by its end. Clang says what is defined and where, and NVRTC what it comes to; neither is
/// asked before it must be, and their answers are kept. Any thread may call. Each call may throw an Error if a header
/// cannot be read or the worker fails.
class SourceConstants {
 public:
  SourceConstants() = default;
  explicit SourceConstants(const Source& source);

  std::optional<SourceConstant> findMacro(std::string_view name) const;
  /// A name may leave out its outer scopes where no other could be meant.
  std::optional<SourceConstant> find(std::string_view name) const;
  /// Whether a C++ source declares a function, a type or anything else of this name outside its functions.
  bool declares(std::string_view name) const;

  /// Whether any call so far needed a compiler or Python.
  bool wasRead() const;

  /// Evaluates all the expressions in one compile, for `evaluate` to find.
  void prepare(const std::vector<std::string>& expressions) const;
  /// Of a C++ expression in the source's names.
  syntax::ConstantValue evaluate(const std::string& expression) const;

 private:
  struct Reading;
  struct State;
  Reading* reading() const;

  std::shared_ptr<State> m_state;
};

}  // namespace gridlens
