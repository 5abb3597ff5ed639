#include "core/grading/answer_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/words.hpp"
#include "core/directives/language.hpp"
#include "core/grading/answer_code.hpp"
#include "core/platform/files.hpp"

namespace gridlens::grading {
namespace {

namespace fs = std::filesystem;

/// Hidden files, and what an archive from a Mac or a run of Python leaves.
bool isClutter(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "__pycache__";
}

std::vector<fs::path> entriesOf(const fs::path& folder, bool isDeep) {
  std::vector<fs::path> entries;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (!isDeep || isClutter(entry->path())) entry.disable_recursion_pending();
    if (!isClutter(entry->path())) entries.push_back(entry->path());
  }
  if (failure) throw Error("cannot read this folder: " + failure.message(), folder);
  std::ranges::sort(entries);
  return entries;
}

bool isFile(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

/// Empty if it cannot be read, which its grade will say.
std::string textOrNothing(const fs::path& file) try { return readTextFile(file).text; } catch (const Error&) {
  return {};
}

bool isExperiment(const fs::path& file) try {
  if (!isFile(file) || !hasExperimentExtension(file.string())) return false;
  return file.extension() == ".cu" || !traitsOf(languageOf("", readTextFile(file).text)).isCpp;
} catch (const Error&) {
  return true;  // So that it is reported as unreadable.
}

class AnswerFinder {
 public:
  explicit AnswerFinder(const Assignment& assignment)
      : m_assignment(assignment), m_name(fs::path(assignment.source.file).filename()) {}

  void addStudent(const fs::path& path) {
    if (!isFolder(path)) {
      add(path, path.filename() == m_name && !isAssignment(path) ? nameOf(path.parent_path()) : stemOf(path));
      return;
    }
    std::vector<fs::path> files = entriesOf(path, true);
    std::erase_if(files, [&](const fs::path& file) { return !mayBeAnswer(file); });
    const auto best = std::ranges::min_element(files, {}, [&](const fs::path& file) {
      return std::tuple(!namesExercise(file), file.filename() != m_name, file.extension() != m_name.extension(),
                        std::distance(file.begin(), file.end()));
    });
    add(best != files.end() ? *best : path, nameOf(path));
  }

  void addClass(const fs::path& folder) {
    const std::size_t before = answers.size();
    for (const fs::path& entry : entriesOf(folder, false)) {
      const bool isHeader = entry.extension() == ".cuh" || entry.extension() == ".h" || entry.extension() == ".hpp";
      if (isFolder(entry) || (mayBeAnswer(entry) && !isHeader)) addStudent(entry);
    }
    if (answers.size() == before) add(folder, nameOf(folder));
  }

  std::vector<AnswerFile> answers;

 private:
  static std::string nameOf(const fs::path& folder) {
    const fs::path whole = fs::absolute(folder / ".").lexically_normal();
    return whole.parent_path().filename();
  }

  static std::string stemOf(const fs::path& file) {
    const fs::path stem = file.stem();
    return stem.extension() == ".cu" || stem.extension() == ".py" ? stem.stem() : stem;
  }

  bool isAssignment(const fs::path& file) const {
    std::error_code missing;
    return fs::equivalent(file, m_assignment.source.file, missing) && !fs::is_symlink(file, missing);
  }

  bool namesExercise(const fs::path& file) const {
    NameSet words;
    addNames(textOrNothing(file), words);
    return std::ranges::any_of(m_assignment.functions, [&](const std::string& name) { return words.contains(name); });
  }

  /// Students also hand in "kernel.cpp" and "kernel.cu.txt".
  bool mayBeAnswer(const fs::path& file) const {
    if (!isFile(file) || isAssignment(file)) return false;
    if (file.extension() == (m_assignment.isPython() ? ".py" : ".cu")) return true;
    const std::string extension = file.extension();
    const bool isCode = m_assignment.isPython()
                            ? file.stem().extension() == ".py" || extension == ".PY"
                            : file.stem().extension() == ".cu" || isAmong(extension, ".CU .cpp .cc .c .cuh .h .hpp");
    return isCode && namesExercise(file);
  }

  void add(const fs::path& path, const std::string& student) {
    std::string name = student;
    for (int repeat = 2; !m_students.insert(name).second; ++repeat) name = fmt::format("{}-{}", student, repeat);
    answers.push_back({path, name});
  }

  const Assignment& m_assignment;
  fs::path m_name;
  NameSet m_students;
};

}  // namespace

bool isFolder(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(path, missing);
}

std::vector<std::string> experimentsIn(const std::string& folder) {
  std::vector<std::string> files;
  for (const fs::path& entry : entriesOf(folder, true))
    if (isExperiment(entry)) files.push_back(entry);
  std::ranges::sort(files);
  return files;
}

std::vector<AnswerFile> findAnswers(const Assignment& assignment, const std::vector<std::string>& paths,
                                    bool areStudents) {
  AnswerFinder finder(assignment);
  // `answers/*` names the students' own folders, and `answers` alone the class.
  const bool isClass = !areStudents && paths.size() == 1 && isFolder(paths.front());
  for (const std::string& path : paths) isClass ? finder.addClass(path) : finder.addStudent(path);
  return std::move(finder.answers);
}

}  // namespace gridlens::grading
