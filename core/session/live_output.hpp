#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "core/model/run.hpp"

namespace gridlens::session {

/// Shows what host code prints as it comes. Either may be empty. They get text that is safe for a terminal.
struct Echo {
  std::function<void(std::string_view)> output;
  std::function<void(std::string_view)> errors;
};

/// Passes host code's output on to an Echo.
class LiveOutput {
 public:
  explicit LiveOutput(const Echo& echo) : m_streams{{{echo.output}, {echo.errors}}} {}

  void hear(bool isError, std::string_view text);
  /// Shows the rest, such as the notice that it was cut, and takes all that was shown out of `printed`.
  void finish(HostOutput& printed);

 private:
  struct Stream {
    std::function<void(std::string_view)> show;
    std::string unshown;  // It may be the start of a character, or of a line's end.
    std::size_t shownBytes = 0;
  };

  std::array<Stream, 2> m_streams;
};

}  // namespace gridlens::session
