#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiler/syntax_tree.hpp"

// A Python source as its own `ast` module reads it, in the form of syntax_tree.hpp. No node has a type or a
// declaration, and these kinds differ:
//
//   Function     Its Decorators, its Parameters, its Body. A Parameter holds [its annotation,] [an Initializer].
//   Loop "for"   Init is the target, and Condition what it runs through. A loop may have an Else.
//   Assignment   The targets, then the value: `a = b = 0` has three children.
//   Binary       `0 < i < n` is nested like a sum. Only operands have Parentheses.
//   Subscript    `a[y, x]` has a List for its index. `kernel[grid, block](…)` is a Call of a Subscript.
//   List         A tuple or a list.
//   Unknown, OtherStatement   The rest, named after the class in `ast`: "slice", "lambda", "with".

namespace gridlens::syntax {

/// $GRIDLENS_PYTHON, or else python3. Throws an Error for `file` if there is no such program.
std::string pythonProgram(const std::string& file);

/// Asks Python in a child process, unless an earlier text differed only in its `#@` lines. None of the text is run.
/// Throws Cancelled, or an Error with Python's own message and line.
std::shared_ptr<const Tree> parsePython(const std::string& file, std::string_view text,
                                        const std::stop_token& stop = {});

/// An argument of a call, by its keyword or else by its position from 0. Null if the call has none.
const Node* argumentOf(const Node& call, std::size_t position, std::string_view keyword);

/// The items of a List, or else the node itself: the axes of a subscript, say.
std::vector<const Node*> itemsOf(const Node& node);

}  // namespace gridlens::syntax
