#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/directives/experiment.hpp"
#include "core/directives/formula.hpp"
#include "core/directives/parser.hpp"

namespace gridlens {

/// "BLOCK" for meta["BLOCK"].
std::optional<std::string> metaKeyOf(const Expr& expr);

/// The names that one directive sees: the constants above it, the source's, and a few of C's.
class NameScope {
 public:
  /// Line 0 comes after every other.
  explicit NameScope(const Experiment& experiment, int line = 0, const Meta* meta = nullptr)
      : m_experiment(experiment), m_line(line), m_meta(meta) {}

  /// With the source's macros expanded. Spans count from the start of `text`.
  Expr parse(std::string_view text) const;
  Value valueOf(const Expr& expr) const { return evaluate(expr, names()); }
  Names names() const;

  /// The expression that gave a constant its value.
  std::optional<std::string> definitionOf(const std::string& name) const;
  bool sees(int line) const { return m_line == 0 || line < m_line; }
  /// An index into Experiment::buffers.
  std::optional<std::size_t> bufferNamed(const std::string& name) const;

  /// Calls `use` with a part of a directive, parsed, and turns an ExpressionError into an Error at that place.
  template <class Use>
  auto with(const DirectiveLine& directive, const Expr& part, Use use) const {
    try {
      return use(parse(directive.textOf(part.span)));
    } catch (const ExpressionError& error) {
      throw Error({directive.diagnose(error.message(), part.span.begin + error.offset, m_experiment.file)});
    }
  }

 private:
  std::optional<std::size_t> constantNamed(const std::string& name) const;
  std::optional<Expansion> expandMacro(std::span<const CppToken> tokens, std::size_t at) const;
  std::optional<Value> callSource(const Expr& call) const;
  void resolveParts(Expr& expr) const;
  Value lookUp(const Expr& name) const;
  Value sourceValue(const Expr& name, const SourceConstant& constant) const;
  std::string whyUnknown(const std::string& name) const;

  const Experiment& m_experiment;
  int m_line;
  const Meta* m_meta;
  mutable std::map<std::string, Value> m_sourceValues;
  mutable std::size_t m_pendingNodes = 0;  // In the source definitions being evaluated; bounds the recursion.
};

}  // namespace gridlens
