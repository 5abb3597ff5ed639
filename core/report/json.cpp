#include "core/report/json.hpp"

#include <fmt/core.h>

namespace gridlens {

std::string dump(const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  // The library escapes the controls below 0x20. Terminals also obey those from U+007F to U+009F.
  std::string safe;
  safe.reserve(text.size() + 1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool isLeadOfControl = text[at] == '\xC2' && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (isLeadOfControl) ++at;
    if (isLeadOfControl || text[at] == '\x7F')
      safe += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[at]));
    else
      safe += text[at];
  }
  return safe + '\n';
}

}  // namespace gridlens
