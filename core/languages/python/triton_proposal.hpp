#pragma once

#include <string>

#include "core/compiler/python_tree.hpp"

// What can be told of a Triton file without running it.
namespace gridlens::python {

/// Whether it holds something like kernel[grid](…), or no kernel of its own.
bool isScript(const syntax::Tree& tree);

/// `#@` lines that launch each @triton.jit function that no other calls. Empty if there is none.
std::string proposeTritonDirectives(const syntax::Tree& tree);

}  // namespace gridlens::python
