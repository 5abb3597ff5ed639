#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text_edit.hpp"

namespace gridlens {

/// An object-like macro, or a `const`, `constexpr` or enumerator at file scope.
struct SourceConstant {
  bool isMacro = false;
  std::string type;          // Of a variable; empty where its value decides.
  std::string text;          // What it stands for, not yet evaluated.
  std::optional<Span> span;  // Of `text` in the source; empty for -D and for a header's.
  int line = 0;              // 0 where `span` is empty.
};

using SourceConstants = std::map<std::string, SourceConstant, std::less<>>;

/// What is defined at the end of the source, following #if and the local headers found beside `file` or in
/// `includeFolders`. `defines` are as for -D. Never fails: what is malformed is the compiler's to report.
SourceConstants findSourceConstants(std::string_view text, const std::string& file = {},
                                    const std::vector<std::string>& defines = {},
                                    const std::vector<std::string>& includeFolders = {});

}  // namespace gridlens
