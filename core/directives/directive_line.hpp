#pragma once

#include <string>

#include "core/base/error.hpp"
#include "core/base/text_edit.hpp"

namespace gridlens {

/// Where a directive stands. Its spans are offsets into the file's text or, for --launch, into that argument.
struct DirectiveLine {
  int line = 0;      // 0 for --launch.
  Span span;         // The whole line, without its end.
  std::string text;  // What `span` holds.

  std::string textOf(Span part) const { return text.substr(part.begin - span.begin, part.size()); }
  /// An error at an offset within `span`.
  Diagnostic diagnose(const std::string& message, std::size_t offset, const std::string& file) const;
};

}  // namespace gridlens
