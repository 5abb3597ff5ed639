#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/model/buffer_text.hpp"
#include "core/model/source.hpp"
#include "core/model/value.hpp"

namespace gridlens::session {

/// A source's directives as controls show them: each part in the user's words, and with its value.
struct ExperimentForm {
  struct Constant {
    std::string name;
    std::string text;
    Value value;
  };
  struct Argument {
    std::string keyword;  // Empty where it goes by position.
    std::string text;
    std::string value;  // Empty for what is no number.
  };
  /// A grid's axis that is written as a division.
  struct Division {
    std::int64_t size = 0;
    std::int64_t tile = 1;
  };
  struct LaunchText {
    bool hasBlock = true;           // If not, its compiler lays out the threads.
    std::vector<std::string> grid;  // A text for each axis that is written; with `cover`, the extent's.
    std::vector<std::string> block;
    std::vector<Argument> arguments;
    std::array<std::optional<Division>, 3> divisions;
  };

  /// The directives' constants, then those of the source that a size or a launch depends on.
  std::vector<Constant> constants;
  std::vector<BufferText> buffers;
  std::vector<std::string> names;  // What an argument can name: the buffers and the directives' constants.
  std::vector<Launch> launches;    // Without their arguments.
  std::vector<LaunchText> texts;   // One for each launch.
  bool hasExpectations = false;
  bool readsCode = false;  // It took a compiler, and will again when the code changes.
};

/// Allocates no buffer, so it is quick at any size. Throws Error.
ExperimentForm formOf(const Source& source);

}  // namespace gridlens::session
