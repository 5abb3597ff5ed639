#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/session/explaining.hpp"

namespace gridlens::cli {

int explainCommand(const Options& options) {
  constexpr std::size_t kAccessesInText = 200;
  if (options.element.empty() && !options.thread)
    throw Error("explain needs --element 'c[1000]', or --block 3 --thread 232, or both");
  Question question{.launch = options.launch};
  question.maxAccesses = options.maxAccesses.value_or(options.json ? question.maxAccesses : kAccessesInText);
  if (options.thread) question.thread = {options.block.value_or(kOrigin), *options.thread};
  return answerFor(options, [&](const Source& source) {
    return session::explain(source, options.run, question, options.element, formatOf(options),
                            ProgressLine().listener());
  });
}

}  // namespace gridlens::cli
