#pragma once

#include <vector>

#include "core/compiler/syntax_tree.hpp"
#include "core/languages/cuda/value_taps/value_taps.hpp"

namespace gridlens::cuda {

/// The functions and lambdas that device code may run. Of those that one use of a macro makes, only the first.
std::vector<const syntax::Node*> callableOnDevice(const syntax::Tree& tree);

/// Edits of one file that wrap each condition of those functions in a tap, which is appended to `taps`. Throws an Error
/// if a macro still hides one.
TextEdits wrapConditions(const syntax::Tree& tree, std::size_t file, std::vector<ValueTap>& taps);

}  // namespace gridlens::cuda
