#include "app/cli/grading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/directives/language.hpp"
#include "core/platform/files.hpp"
#include "core/report/report.hpp"

namespace gridlens::cli {
namespace {

namespace fs = std::filesystem;

bool isFolder(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(path, missing);
}

/// Other Python or Wolfram files may lie among the experiments, and must not be run.
bool isExperiment(const fs::path& file) try {
  if (file.extension() == ".cu") return true;
  return hasExperimentExtension(file.string()) && languageOf("", readTextFile(file).text) != Language::Cuda;
} catch (const Error&) {
  return true;  // So that it is reported as unreadable.
}

std::vector<std::string> experimentsIn(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    std::error_code dangling;
    if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
    else if (entry->is_regular_file(dangling) && isExperiment(entry->path()))
      files.push_back(entry->path());
  }
  if (failure) throw Error("cannot read this folder: " + failure.message(), folder);
  if (files.empty()) throw Error("this folder holds no .cu file, and no experiment in another language", folder);
  std::ranges::sort(files);
  return files;
}

Mark markFile(const Options& options, const std::string& file, const std::function<Mark(const Source&)>& mark) try {
  Source source = options.source;
  source.file = file;
  source.text = readTextFile(file).text;
  return mark(source);
} catch (const Error&) {
  throw;
} catch (const std::exception& failure) {
  throw errorOf(failure, file);
}

std::string firstCause(const Error& error) {
  const auto& causes = error.diagnostics();
  const auto first = std::ranges::find(causes, Severity::Error, &Diagnostic::severity);
  return std::string(lineText(first != causes.end() ? toString(*first) : error.what(), 1));
}

}  // namespace

bool isGrading(const Options& options) { return options.files.size() > 1 || isFolder(options.files[0]); }

int gradeAll(const Options& options, const std::function<Mark(const Source&)>& mark) {
  std::vector<std::string> files;
  for (const std::string& path : options.files)
    for (std::string& file : isFolder(path) ? experimentsIn(path) : std::vector{path}) files.push_back(std::move(file));

  const TextStyle style = styleOf(stdout);
  std::vector<Grade> grades;
  int status = kExitClean;
  for (const std::string& file : files) {
    Grade& grade = grades.emplace_back(Grade{file});
    std::string verdict;
    try {
      Mark given = markFile(options, file, mark);
      grade.passed = given.passed;
      grade.report = std::move(given.report);
      verdict = std::move(given.verdict);
      if (!grade.passed) status = std::max(status, kExitFindings);
    } catch (const Error& error) {
      grade.error = error.what();
      verdict = "could not run: " + firstCause(error);
      status = kExitCannotRun;
    }
    if (!options.json)
      print(fmt::format("{}  {}: {}\n",
                        grade.passed ? style.paint("1;32", "pass") : style.paint(Severity::Error, "FAIL"),
                        safeForTerminal(file), safeForTerminal(verdict)));
  }
  print(options.json
            ? jsonReport(grades)
            : fmt::format("{} of {} passed.\n", std::ranges::count(grades, true, &Grade::passed), grades.size()));
  return status;
}

}  // namespace gridlens::cli
