#include "core/session/lessons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/embedded.hpp"
#include "core/base/text_edit.hpp"
#include "core/base/words.hpp"
#include "core/platform/files.hpp"
#include "core/report/json.hpp"
#include "core/session/grading.hpp"

namespace gridlens::session {
namespace {

namespace fs = std::filesystem;

/// What a notebook has in place of a part of the window that a lesson names.
struct StandIn {
  std::string_view mention;
  std::string_view command;
};

constexpr auto kStandIns = std::to_array<StandIn>({
    {"Sweep", "sweep"},
    {"Fix", "fix"},
    {"Hardware > Memory", "traffic"},
    {"Hardware > Occupancy", "occupancy"},
    {"Hardware > Block shapes", "shapes"},
});

std::vector<EmbeddedFile> lessons() {
  std::vector<EmbeddedFile> found;
  for (const EmbeddedFile& file : embeddedFiles())
    if (fs::path(file.path).parent_path() == "kernels/lessons" && file.path.ends_with(".cu")) found.push_back(file);
  return found;
}

std::string notebookName(const EmbeddedFile& lesson) { return fs::path(lesson.path).stem().string() + ".ipynb"; }

/// So that `a * b * c` and `<<<grid, block>>>` stay as they are. Entities do for every Markdown, and backslashes do
/// not.
std::string asMarkdown(std::string_view words) {
  std::string text;
  for (const char c : words)
    text += std::string_view("*_<&[`$\\~").find(c) != std::string_view::npos ? fmt::format("&#{};", int{c})
                                                                             : std::string(1, c);
  return text;
}

Json notebookOf(const std::vector<EmbeddedFile>& all, std::size_t index) {
  const std::string student = studentCopyOf(all[index].text);
  std::string_view code = student;
  std::string opening;
  std::string prose = fmt::format("# Lesson {} of {}:", index + 1, all.size());
  while (code.starts_with("//") && !code.starts_with("//@")) {
    const std::string_view line = firstLines(code, 1);
    const std::string_view words = trimmed(line.substr(2));
    prose += (opening.empty() ? " " : "") + asMarkdown(words) + (opening.empty() ? "\n\n" : "\n");
    opening += std::string(words) + " ";
    code.remove_prefix(line.size());
  }
  prose += opening.find("F5") != std::string::npos ? "\nHere, Shift+Enter runs the cell in place of F5."
                                                   : "\nShift+Enter runs a cell.";
  prose += " If you are stuck, add `--hints` to the line that starts with `%%gridlens`.";

  Json cells = Json::array();
  const auto add = [&](std::string_view type, const std::string& source) {
    Json& cell = cells.emplace_back(Json{{"cell_type", type}, {"metadata", Json::object()}, {"source", source}});
    if (type == "code") cell.update({{"execution_count", nullptr}, {"outputs", Json::array()}});
  };
  add("markdown", prose);
  add("code", "%load_ext gridlens");
  add("code", fmt::format("%%gridlens --lesson {}\n{}", index + 1, trimmed(code)));
  for (const auto& [mention, command] : kStandIns) {
    if (opening.find(mention) == std::string::npos) continue;
    add("markdown", fmt::format("*{}* is a part of gridlens's window. Here, the next cell answers in text.", mention));
    add("code", fmt::format("%gridlens {}", command));
  }
  if (index + 1 < all.size()) add("markdown", fmt::format("[Next lesson]({})", notebookName(all[index + 1])));
  const Json kernel{{"display_name", "Python 3"}, {"language", "python"}, {"name", "python3"}};
  return {{"cells", cells}, {"metadata", {{"kernelspec", kernel}}}, {"nbformat", 4}, {"nbformat_minor", 4}};
}

}  // namespace

std::string writeLessonNotebooks(const std::string& folder) {
  makeFolder(folder);
  const std::vector<EmbeddedFile> all = lessons();
  std::size_t written = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const fs::path file = fs::path(folder) / notebookName(all[index]);
    if (std::error_code missing; fs::exists(file, missing)) continue;
    writeFile(file, notebookOf(all, index).dump(1) + "\n");
    ++written;
  }
  return fmt::format("Wrote {}{}. In Jupyter, start with {}.\n", counted(written, "notebook"),
                     written < all.size() ? fmt::format(", and kept the {} already there", all.size() - written) : "",
                     safeForTerminal((fs::path(folder) / notebookName(all.at(0))).string()));
}

LessonVerdict judgeLesson(int lesson, const Source& answer, const Run& run) {
  const std::vector<EmbeddedFile> all = lessons();
  if (lesson < 1 || static_cast<std::size_t>(lesson) > all.size())
    throw Error(fmt::format("there is no lesson {}; they go from 1 to {}", lesson, all.size()));
  const Verdict verdict = run.verdict();
  const auto isExpected = [](const Array& array) { return array.expectLine > 0; };
  if (!verdict.passes() || (std::ranges::any_of(run.plan->arrays, isExpected) && !verdict.solves())) return {};
  const Source assignment{.file = answer.file,
                          .text = std::string(all[lesson - 1].text),
                          .includeFolders = answer.includeFolders,
                          .defines = answer.defines};
  const auto failed = firstFailedCase(assignment, answer, {.device = run.options.device}, {});
  if (!failed) return {.isSolved = true};
  return {.reason = fmt::format("This run passes, but the lesson's own check fails {}: {}.",
                                failed->settings.empty() ? "with the original sizes" : "at " + failed->settings,
                                failed->mistakes.front().message)};
}

}  // namespace gridlens::session
