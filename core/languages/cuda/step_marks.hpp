#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/compiler/syntax_tree.hpp"

namespace gridlens::cuda {

/// The text with Clang's expansion in place of the macros in its functions, so that their statements can be marked.
std::string withMacrosExpanded(const syntax::Input& input, const std::stop_token& stop);

/// Edits of the source's own file that make each statement announce itself and each variable say where it lives. See
/// resources/headers/step_marks.h. They change no line.
///
/// The compiler's own debugging information will not do: it drops some variables, loses others where two branches
/// meet, and gives the code of such a meeting the line of one branch.
TextEdits markSteps(const syntax::Tree& tree, const std::vector<std::string>& instances);

}  // namespace gridlens::cuda
