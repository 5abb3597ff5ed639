#include "app/gui/document/lesson.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/base/directive_marker.hpp"
#include "core/base/embedded.hpp"
#include "core/base/text_edit.hpp"
#include "core/session/sources.hpp"

namespace gridlens::gui {
namespace {

void addFolder(std::vector<Example>& list, std::string_view folder, bool numbered) {
  int number = 0;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with(folder)) continue;
    const std::string name(file.path.substr(folder.size()));
    // Solutions lie in a folder of their own.
    if (name.find('/') != std::string::npos || !session::hasSourceExtension(name)) continue;
    list.push_back({qs(name), introductionOf(file.text).title, file.text, numbered ? ++number : 0});
  }
}

/// The words of a comment line; nothing for code or a directive. `isOpen` says that a Wolfram comment goes on.
std::optional<std::string_view> commentIn(std::string_view line, Language language, bool& isOpen) {
  const Vocabulary& words = vocabularyOf(language);
  if (!isOpen) {
    if (!line.starts_with(words.comment) || directiveMarkerSize(line, words.directive) > 0) return std::nullopt;
    line.remove_prefix(words.comment.size());
  }
  if (words.commentEnd.empty()) return line;
  const std::size_t end = line.find(words.commentEnd);
  isOpen = end == std::string_view::npos;
  return line.substr(0, end);
}

}  // namespace

Introduction introductionOf(std::string_view text) {
  Introduction introduction;
  const Language language = session::languageOf({.text = std::string(text)});
  bool ended = false;
  bool isOpen = false;
  for (const Span& span : splitLines(text)) {
    const std::string_view line = trimmed(span.in(text));
    if (line.empty()) {
      ended = !introduction.title.isEmpty();
    } else if (const auto comment = commentIn(line, language, isOpen); !comment) {
      break;
    } else {
      const QString words = qs(std::string(trimmed(*comment)));
      QString& explanation = introduction.explanation;
      if (introduction.title.isEmpty())
        introduction.title = words;
      else if (words.isEmpty())
        explanation += '\n';
      else
        explanation += (std::exchange(ended, false) ? "\n" : explanation.endsWith('\n') ? "" : " ") + words;
    }
    ++introduction.lines;
  }
  introduction.explanation = introduction.explanation.trimmed();
  return introduction;
}

bool hasExpectations(const LaunchPlan& plan) {
  return std::ranges::any_of(plan.arrays, [](const Array& array) { return array.expectLine > 0; });
}

const std::vector<Example>& examples() {
  static const std::vector<Example> all = [] {
    std::vector<Example> list;
    addFolder(list, "kernels/examples/", false);
    addFolder(list, "kernels/lessons/", true);
    return list;
  }();
  return all;
}

}  // namespace gridlens::gui
