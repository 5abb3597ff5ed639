#include "core/grading/answer_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/words.hpp"
#include "core/directives/language.hpp"
#include "core/directives/python_text.hpp"
#include "core/grading/answer_code.hpp"
#include "core/grading/hidden_lines.hpp"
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

bool isHeader(const fs::path& file) { return isAmong(file.extension().string(), ".h .hh .hpp .cuh .inc .inl"); }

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

NameSet wordsIn(const fs::path& file) {
  NameSet words;
  addNames(textOrNothing(file), words);
  return words;
}

class AnswerFinder {
 public:
  explicit AnswerFinder(const Assignment& assignment)
      : m_assignment(assignment),
        m_name(fs::path(assignment.source.file).filename()),
        m_handout(codeOf(studentCopyOf(assignment.source.text, assignment.source.file))) {}

  void addStudent(const fs::path& path) {
    if (!isFolder(path)) {
      add({path, path.filename() == m_name && !isAssignment(path) ? nameOf(path.parent_path()) : stemOf(path)});
      return;
    }
    const std::vector<fs::path> files = candidatesIn(path);
    AnswerFile answer{files.empty() ? path : files.front(), nameOf(path), path};
    if (files.size() > 1 && isWorkedOn(files[1]))
      answer.note = fmt::format("Both {0} and {1} could be the answer. {0} was graded.",
                                files[0].lexically_relative(path).string(), files[1].lexically_relative(path).string());
    add(std::move(answer));
  }

  void addClass(const fs::path& folder) {
    std::vector<fs::path> entries = entriesOf(folder, false);
    // An archive often unpacks into a folder of its own.
    if (entries.size() == 1 && isFolder(entries[0]) && holdsSeveralStudents(entries[0]))
      entries = entriesOf(entries[0], false);
    for (const fs::path& entry : entries) {
      if (isFolder(entry) || (mayBeAnswer(entry) && !isHeader(entry) && !isImported(entry, entries)))
        addStudent(entry);
      else if (!isAssignment(entry) && (!isSharedCode(m_assignment, entry) || namesExercise(entry)))
        found.passedOver.push_back(entry);
    }
    if (found.answers.empty()) add({folder, nameOf(folder)});
  }

  FoundAnswers found;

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

  bool namesExercise(const fs::path& file) const { return overlap(wordsIn(file), m_assignment.functions); }

  /// Without comments and layout.
  std::string codeOf(std::string_view text) const {
    std::string code;
    for (const CppToken& token : m_assignment.isPython() ? tokenizePython(text) : tokenizeCpp(text))
      code += trimmed(token.text);
    return code;
  }

  /// It has the exercise, and is more than the handout.
  bool isWorkedOn(const fs::path& file) const {
    return !isHeader(file) && namesExercise(file) && codeOf(textOrNothing(file)) != m_handout;
  }

  /// The likeliest first. None if the folder cannot be read.
  std::vector<fs::path> candidatesIn(const fs::path& folder) const try {
    std::vector<std::pair<std::array<std::ptrdiff_t, 5>, fs::path>> ranked;
    for (const fs::path& file : entriesOf(folder, true))
      if (mayBeAnswer(file))
        ranked.push_back({{!isWorkedOn(file), !namesExercise(file), file.filename() != m_name,
                           file.extension() != m_name.extension(), std::distance(file.begin(), file.end())},
                          file});
    std::ranges::sort(ranked);
    const auto files = std::views::values(ranked);
    return {files.begin(), files.end()};
  } catch (const Error&) {
    return {};
  }

  bool holdsSeveralStudents(const fs::path& folder) const {
    return std::ranges::count_if(candidatesIn(folder), [&](const fs::path& file) { return isWorkedOn(file); }) > 1;
  }

  bool isImported(const fs::path& file, const std::vector<fs::path>& others) const {
    const auto importsIt = [&](const fs::path& other) {
      const std::string text = other.extension() == ".py" ? textOrNothing(other) : "";
      const auto has = [&](const char* word) { return text.find(word + file.stem().string()) != std::string::npos; };
      return has("import ") || has("from ");
    };
    return isSharedCode(m_assignment, file) && std::ranges::any_of(others, importsIt);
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

  void add(AnswerFile answer) {
    constexpr std::size_t kLongestName = 200;  // It names a file too.
    const std::string student = answer.student = answer.student.substr(0, kLongestName);
    for (int repeat = 2; !m_students.insert(answer.student).second; ++repeat)
      answer.student = fmt::format("{}-{}", student, repeat);
    found.answers.push_back(std::move(answer));
  }

  const Assignment& m_assignment;
  fs::path m_name;
  std::string m_handout;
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

FoundAnswers findAnswers(const Assignment& assignment, const std::vector<std::string>& paths, bool areStudents) {
  AnswerFinder finder(assignment);
  // `answers/*` names the students' own folders, and `answers` alone the class.
  const bool isClass = !areStudents && paths.size() == 1 && isFolder(paths.front());
  for (const std::string& path : paths) isClass ? finder.addClass(path) : finder.addStudent(path);
  return std::move(finder.found);
}

bool isSharedCode(const Assignment& assignment, const fs::path& file) {
  return isHeader(file) || (file.extension() == ".py" && isFile(file) && !overlap(wordsIn(file), assignment.functions));
}

}  // namespace gridlens::grading
