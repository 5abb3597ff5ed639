#pragma once

#include <vector>

#include "core/compiler/syntax_tree.hpp"
#include "core/languages/cuda/notes/notes.hpp"

namespace gridlens::cuda {

/// Edits of one file that wrap the indices, assignments and conditions of its functions among `functions` in notes,
/// which are appended to `notes`.
TextEdits wrapExpressions(const syntax::Tree& tree, const std::vector<const syntax::Node*>& functions, std::size_t file,
                          std::vector<Note>& notes);

}  // namespace gridlens::cuda
