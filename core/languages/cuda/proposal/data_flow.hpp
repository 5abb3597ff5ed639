#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/compiler/syntax_tree.hpp"

namespace gridlens::cuda {

/// What a value is made of.
struct Ingredients {
  /// The kernel's parameters, the source's constants, built-ins such as "blockIdx.x", and the arrays that it is read
  /// from, without their subscripts.
  std::set<std::string> names;
  std::set<std::string> factors;  // Those of `names` that a variable is multiplied by.
  std::set<const syntax::Node*> variables;
  bool isPlain = true;  // It only adds and multiplies names.

  bool has(const std::string& name) const { return names.contains(name); }
  /// On any axis.
  bool hasBuiltIn(const std::string& name) const { return has(name + ".x") || has(name + ".y") || has(name + ".z"); }
};

/// Follows values through the variables of a kernel and of the functions that it calls.
class DataFlow {
 public:
  /// The value of a parameter, a template parameter or a built-in such as "blockIdx.x".
  using Inputs = std::function<std::optional<std::int64_t>(const std::string& name)>;

  /// `kernel` may be null.
  DataFlow(const syntax::Tree& tree, const syntax::Node* kernel);

  /// Those of the kernel, then those of its callees.
  const std::vector<const syntax::Node*>& nodes() const { return m_nodes; }
  void addIngredients(const syntax::Node& expression, Ingredients& into, bool isFactor = false) const;
  Ingredients ingredientsOf(const syntax::Node& expression) const;
  /// With each variable at its first value.
  std::optional<std::int64_t> evaluate(const syntax::Node& expression, const Inputs& inputs, int depth = 0) const;
  /// Past parentheses, casts and variables.
  const syntax::Node& resolved(const syntax::Node& expression) const;
  /// The name of the parameter, macro, constant or built-in that it is; else empty.
  std::string nameOf(const syntax::Node& expression) const;

 private:
  const std::vector<const syntax::Node*>& valuesOf(const syntax::Node& expression) const;

  const syntax::Tree& m_tree;
  const syntax::Node* m_kernel;
  std::vector<const syntax::Node*> m_nodes;
  /// What each variable is given, each callee's parameter is passed, and each callee returns.
  std::map<const syntax::Node*, std::vector<const syntax::Node*>> m_values;
  mutable int m_steps = 0;  // Of one evaluation.
};

}  // namespace gridlens::cuda
