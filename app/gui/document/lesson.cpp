#include "app/gui/document/lesson.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/base/embedded.hpp"
#include "core/base/text_edit.hpp"
#include "core/directives/language.hpp"

namespace gridlens::gui {
namespace {

void addFolder(std::vector<Example>& list, std::string_view folder, bool numbered) {
  int number = 0;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with(folder)) continue;
    const std::string name(file.path.substr(folder.size()));
    // Solutions lie in a folder of their own.
    if (name.find('/') != std::string::npos || !hasExperimentExtension(name)) continue;
    list.push_back({qs(name), introductionOf(file.text).title, file.text, numbered ? ++number : 0});
  }
}

/// The words of a comment line; nothing for code or a directive. `isOpen` says that a Wolfram comment goes on.
std::optional<std::string_view> commentIn(std::string_view line, Language language, bool& isOpen) {
  if (language == Language::CudaLink) {
    if (!isOpen && !line.starts_with("(*")) return std::nullopt;
    if (!isOpen) line.remove_prefix(2);
    const std::size_t end = line.find("*)");
    isOpen = end == std::string_view::npos;
    return line.substr(0, end);
  }
  const std::string_view directive = vocabularyOf(language).directive;
  const std::string_view marker = directive.substr(0, directive.size() - 1);
  if (!line.starts_with(marker) || line.starts_with(directive)) return std::nullopt;
  return line.substr(marker.size());
}

}  // namespace

Introduction introductionOf(std::string_view text) {
  Introduction introduction;
  const Language language = languageOf({}, text);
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

bool isSolved(const Run& run) {
  const auto isNote = [](const Finding& finding) { return finding.severity == Severity::Note; };
  return hasExpectations(*run.plan) && !run.partial && !run.endedEarly && std::ranges::all_of(run.findings, isNote);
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
