#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "core/compiler/python_tree.hpp"
#include "core/model/plan.hpp"
#include "core/queries/explain/python_terms.hpp"

namespace gridlens::explaining {

/// Turns expressions of a Numba or Triton function into terms for one thread, by following names to their assignments.
class PythonThread {
 public:
  using Id = PythonTerms::Id;

  PythonThread(const syntax::Tree& tree, const Launch& launch, ThreadId thread)
      : m_tree(&tree), m_launch(&launch), m_thread(thread) {}

  /// Nothing if it depends on data, or on a branch.
  std::optional<Id> termOf(const syntax::Node& expression);

  PythonTerms terms;
  std::optional<std::size_t> pointee;  // The array of the Triton pointer that was met.

 private:
  using Node = syntax::Node;

  // `axis` is that of a Triton tile, from the last: `rows[:, None]` stands on axis 1.
  Id read(const Node& node, std::size_t axis);
  Id readBinary(const Node& node, std::size_t axis);
  Id readCall(const Node& call, std::size_t axis);
  Id readTile(const Node& subscript, std::size_t axis);
  Id lookUp(const std::string& name, const Node& use, std::size_t axis);
  Id lookUpOutside(const std::string& name, const Node& function, std::size_t axis);
  Id assigned(const std::string& name, const Node& assignment, std::size_t axis);
  Id carried(const std::string& name, const Node& loop, std::size_t axis);
  Id loopVariable(const std::string& name, const Node& loop);
  Id passOf(const Node& loop);
  Id position(const std::string& function, std::size_t axis);
  std::optional<Id> builtIn(const std::string& name);
  std::optional<Id> argument(const std::string& name, const Node& use);
  template <class Make>
  Id once(const std::string& name, const Node* place, std::size_t axis, Make make);

  const syntax::Tree* m_tree;
  const Launch* m_launch;
  ThreadId m_thread;
  std::map<std::tuple<std::string, const Node*, std::size_t>, Id> m_known;
  std::optional<Id> m_arrayStart;  // A pointer to it adds nothing to an element's number.
  int m_depth = 0;
};

/// The whole number that a launch passes under this name: "n", or Numba's "a.shape[0]".
std::optional<std::int64_t> integerArgument(const Launch& launch, std::string_view name);

/// Whether the node lies in the launch's kernel, and not in a function that it calls.
bool isInKernel(const syntax::Node& node, const Launch& launch);

}  // namespace gridlens::explaining
