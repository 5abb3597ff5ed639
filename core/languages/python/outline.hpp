#pragma once

#include <string>
#include <string_view>

// What can be told from the text of a Triton file without running Python.
namespace gridlens::python {

/// Whether it holds something like kernel[grid](…).
bool launchesKernel(std::string_view text);

/// `#@` lines that launch each @triton.jit function that no other calls. Empty if there is none.
std::string proposeTritonDirectives(std::string_view text);

}  // namespace gridlens::python
