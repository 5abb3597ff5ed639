#pragma once

#include <string>
#include <string_view>

#include "core/base/error.hpp"

namespace gridlens {

/// Whether text is coloured with ANSI codes.
struct TextStyle {
  bool colour = false;

  /// `code` is an SGR parameter such as "1;31".
  std::string paint(std::string_view code, std::string_view text) const;
  std::string paint(Severity severity, std::string_view text) const;
};

/// Control characters and bytes that are no UTF-8 become "\x1b", so that neither a source file nor a kernel's printf
/// can command the terminal. Tabs and line feeds stay.
std::string safeForTerminal(std::string_view text);

/// A field of CSV. Spreadsheets read what starts with a sign as a formula, even in quotes, so that gets an apostrophe.
std::string quotedForSpreadsheet(std::string_view text);

}  // namespace gridlens
