#pragma once

#include <stop_token>
#include <vector>

#include "core/compiler/syntax_tree.hpp"

namespace gridlens::cuda {

/// For each file of the tree, edits that put Clang's expansion in place of the macros in these functions, so that an
/// index hidden by `#define AT(r, c) a[(r) * n + (c)]` has a text of its own. A macro that stands for a number keeps
/// its name, and every line keeps its number.
std::vector<TextEdits> expandMacros(const syntax::Input& input, const syntax::Tree& tree,
                                    const std::vector<const syntax::Node*>& functions, const std::stop_token& stop);

}  // namespace gridlens::cuda
