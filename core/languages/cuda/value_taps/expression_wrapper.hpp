#pragma once

#include <vector>

#include "core/compiler/syntax_tree.hpp"
#include "core/languages/cuda/value_taps/value_taps.hpp"

namespace gridlens::cuda {

/// Edits of one file that wrap the indices, assignments and conditions of its functions among `functions` in taps,
/// which are appended to `taps`.
TextEdits wrapExpressions(const syntax::Tree& tree, const std::vector<const syntax::Node*>& functions, std::size_t file,
                          std::vector<ValueTap>& taps);

}  // namespace gridlens::cuda
