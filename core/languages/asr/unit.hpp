#pragma once

#include <map>
#include <optional>
#include <span>

#include "core/languages/asr/tree.hpp"
#include "core/model/element_type.hpp"

namespace gridlens::asr {

/// A number, a logical, or an array of either.
struct Type {
  ElementType element;            // Spelled as Fortran does: "real(4)".
  std::string cuda;               // Also its spelling in a directive.
  std::span<const Node> axes;     // `dimension` records; none for a scalar.
  bool keepsLowerBounds = false;  // An allocatable or a pointer has those of its actual argument.

  bool isArray() const { return !axes.empty(); }
};

/// The type of a variable or an expression. Throws an Error that names any other type.
Type typeOf(const Node& typed);

inline const std::string& nameOf(const Node& symbol) { return symbol.at("name").text; }
/// What a Parameter stands for; nil for any other variable.
const Node& parameterValue(const Node& variable);
/// The expression within casts that only change how an array is described.
const Node& withoutPhysicalCasts(const Node& expression);
/// A RealConstant in its shortest spelling: "0.5", "2.0", "1e-06".
std::string realText(const Node& constant);

/// An IntrinsicElementalFunction that has a counterpart in CUDA C++.
struct Intrinsic {
  int id = 0;
  std::string_view name;
  std::string_view cuda;  // A function, or a pattern in $0, $1 and $2.
};
std::optional<Intrinsic> intrinsicOf(const Node& call);

/// A translation unit with its symbols resolved. Everything here throws Error.
class Unit {
 public:
  explicit Unit(std::string_view text);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  /// Both in the order of the text. Host code is the programs and the other procedures.
  const std::vector<const Node*>& kernels() const { return m_kernels; }
  const std::vector<const Node*>& hostCode() const { return m_hostCode; }
  /// Fortran's names know no case.
  const Node* findKernel(std::string_view name) const;

  /// The definition behind a Var or a SymbolRef.
  const Node& symbol(const Node& reference) const;
  /// The variables of a procedure's dummy arguments.
  std::vector<const Node*> dummiesOf(const Node& procedure) const;

 private:
  Node m_root;
  std::map<std::pair<std::int64_t, std::string>, const Node*> m_symbols;
  std::vector<const Node*> m_kernels;
  std::vector<const Node*> m_hostCode;
};

}  // namespace gridlens::asr
