#include "core/session/live_output.hpp"

#include <algorithm>

#include "core/base/text_style.hpp"

namespace gridlens::session {

void LiveOutput::hear(bool isError, std::string_view text) {
  Stream& stream = m_streams[isError ? 1 : 0];
  if (!stream.show) return;
  stream.unshown += text;
  const auto isWhole = [](unsigned char byte) { return byte < 0x80 && byte != '\r'; };
  const auto count = static_cast<std::size_t>(
      std::ranges::find_if(stream.unshown.rbegin(), stream.unshown.rend(), isWhole).base() - stream.unshown.begin());
  if (count == 0) return;
  stream.show(safeForTerminal(std::string_view(stream.unshown).substr(0, count)));
  stream.unshown.erase(0, count);
  stream.shownBytes += count;
}

void LiveOutput::finish(HostOutput& printed) {
  for (const bool isError : {false, true}) {
    const Stream& stream = m_streams[isError ? 1 : 0];
    std::string& text = isError ? printed.errors : printed.text;
    if (!stream.show || text.empty()) continue;
    stream.show(safeForTerminal(text.substr(std::min(stream.shownBytes, text.size()))) +
                (text.ends_with('\n') ? "\n" : "\n\n"));
    text.clear();
  }
}

}  // namespace gridlens::session
