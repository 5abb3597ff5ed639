#include "core/languages/program/nvcc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "core/base/limits.hpp"
#include "core/base/words.hpp"
#include "core/languages/program/build_log.hpp"
#include "core/platform/files.hpp"
#include "core/platform/installation.hpp"
#include "core/platform/process.hpp"

namespace gridlens::program {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t kLargestProduct = 256 << 20;

/// Not the one on the PATH: the runtime library has the types of the CUDA 13 headers that it was built with.
std::string findNvcc(const Source& source) {
  const char* chosen = std::getenv("GRIDLENS_NVCC");
  if (chosen && *chosen) {
    if (const auto found = findProgram(chosen)) return *found;
    throw Error(
        fmt::format(
            "a whole program is built by nvcc, and GRIDLENS_NVCC names none ({}), so unset that. This installs it: {}",
            chosen, downloadCommand("nvcc")),
        source.file);
  }
  Words places;
  for (const fs::path& wheels : cudaFolders()) places.push_back(wheels / "bin/nvcc");
  places.emplace_back(GRIDLENS_CUDA_INCLUDE "/../bin/nvcc");
  if (const auto folder = findDownload("nvcc")) places.push_back(*folder / "nvidia/cu13/bin/nvcc");
  places.emplace_back("/usr/local/cuda-13/bin/nvcc");
  for (const std::string& place : places)
    if (const auto found = findProgram(place)) return fs::path(*found).lexically_normal();
  throw Error("a whole program is built by nvcc, and this machine has none of CUDA 13. This installs it: " +
                  downloadCommand("nvcc"),
              source.file);
}

fs::path findRuntime() {
  std::error_code failure;
  const fs::path library = besideThisProgram("libgridlens-runtime.so");
  if (!fs::exists(library, failure))
    throw Error(fmt::format("{} is missing; build or install gridlens again", library.string()));
  return library;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char c : text) safe += special.find(c) != std::string_view::npos ? std::string{'\\', c} : std::string{c};
  return safe;
}

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size()))
    text.replace(at, old.size(), fresh);
  return text;
}

/// The files of a rule for make. nvcc gives each a line, after that of the target and the source.
std::vector<fs::path> prerequisitesIn(std::string_view rule) {
  std::vector<fs::path> files;
  for (const Span& span : splitLines(rule)) {
    std::string_view line = span.in(rule);
    if (line.ends_with(" \\")) line.remove_suffix(2);
    if (span.begin > 0) files.emplace_back(replaced(std::string(trimmed(line)), "\\ ", " "));
  }
  return files;
}

/// Nothing for an empty folder, which stands for a build that fails.
std::optional<Build> buildIn(const Folder& folder) {
  if (std::error_code missing; !fs::exists(*folder / "program", missing)) return std::nullopt;
  return Build{folder, *folder / "program", readFile(*folder / "ptx", kLargestProduct),
               readFile(*folder / "log", kLargestProduct)};
}

/// One try, with one standard of C++.
class Builder {
 public:
  Builder(const Source& source, const syntax::Tree& tree, const char* standard, std::stop_token stop)
      : m_source(source),
        m_tree(tree),
        m_path(tree.files.front().path),
        m_nvcc(findNvcc(source)),
        m_runtime(findRuntime()),
        m_standard(standard),
        m_stop(std::move(stop)) {}

  /// Nothing if nvcc finds mistakes, or if their presence was remembered.
  std::optional<Build> build() {
    ProcessOutcome compiled = preprocess();
    if (compiled.succeeded()) {
      m_key = key();
      if (const Folder kept = findFolder(m_key)) return buildIn(kept);
      compiled = runNvcc({"-c", "-o", m_work / "program.o"});
    }
    const std::string log = compiled.output + compiled.errors;
    if (!compiled.succeeded()) {
      m_mistakes = readCompilerLog(log, m_path, m_source.file);
      requireMistake("nvcc", compiled, m_mistakes);
      return std::nullopt;
    }
    link();
    writeFile(*m_folder / "log", log);
    m_key = key();  // Of the texts that were compiled, in case a header was saved meanwhile.
    std::error_code ignored;
    fs::remove_all(m_work, ignored);
    return buildIn(keepFolder(m_folder, m_key));
  }

  const std::vector<Diagnostic>& mistakes() const { return m_mistakes; }

  void rememberMistakes() const {
    if (!m_key.empty() && !m_mistakes.empty()) keepFolder(newFolder(), m_key);
  }

 private:
  /// Leaves the preprocessed texts in the work folder. A header may change how nvcc must be run, and so lead to more.
  ProcessOutcome preprocess() {
    m_files[m_path] = {m_tree.files.front().text};
    while (true) {
      writeCopies();
      const Words before = options();
      const std::size_t known = m_files.size();
      ProcessOutcome listed = runNvcc({"-MM", "-MF", m_work / "rule"});
      if (listed.succeeded()) {
        for (const fs::path& header : prerequisitesIn(readFile(m_work / "rule", kLargestProduct))) learn(header);
      } else {
        // A macro of a header in UTF-16 may have been missed. Clang has seen that one decoded.
        for (const syntax::File& file : m_tree.files) learn(file.path);
      }
      if (m_files.size() == known || (!copiesHeaders() && options() == before)) return listed;
    }
  }

  void learn(const fs::path& header) {
    const fs::path found = fs::path(m_path).parent_path() / header;
    const std::string path = found.lexically_normal();
    const fs::path toolkit = m_nvcc.parent_path().parent_path();
    for (const fs::path& foreign : {toolkit / "targets/", toolkit / "include/", m_work})
      if (path.starts_with(foreign.string())) return;
    if (std::error_code missing; !m_files.contains(path) && fs::is_regular_file(found, missing))
      m_files[path] = readTextFile(found);
  }

  /// nvcc cannot read UTF-16.
  bool copiesHeaders() const {
    return std::ranges::any_of(m_files, [](const auto& file) {
      return file.second.encoding == Encoding::Utf16Little || file.second.encoding == Encoding::Utf16Big;
    });
  }

  bool usesOpenMp() const {
    return std::ranges::any_of(m_files,
                               [](const auto& file) { return file.second.text.find("omp.h") != std::string::npos; });
  }

  /// Copies lie as the files do, so they include each other. nvcc passes their paths through a shell.
  fs::path copyOf(const fs::path& path) const {
    std::string plain = path.relative_path();
    std::ranges::replace_if(
        plain, [](char c) { return std::string_view("$`'\"\\,").find(c) != std::string::npos; }, '_');
    return m_work / "copies" / plain;
  }
  fs::path sourceCopy() const { return copyOf(m_path).replace_filename("source_copy.cu"); }

  /// The source may be unsaved, so nvcc always gets a copy of that. Each copy claims to be its file.
  void writeCopies() const {
    for (const auto& [path, file] : m_files) {
      if (path != m_path && !copiesHeaders()) continue;
      const fs::path copy = path == m_path ? sourceCopy() : copyOf(path);
      std::error_code ignored;
      fs::create_directories(copy.parent_path(), ignored);
      writeFile(copy, fmt::format("#line 1 \"{}\"\n{}\n", escaped(path, "\\\""), file.text));
    }
  }

  Words options() const {
    Words words{m_nvcc, m_standard, "-gencode=arch=compute_90,code=sm_90", m_source.debug ? "-G" : "-lineinfo",
                "--extended-lambda", "--expt-relaxed-constexpr", "-Xptxas=-v",
                // Lines and variables for findings in host code; and only the calls that it can reach need to exist.
                "-Xcompiler=-gdwarf-4,-ffunction-sections,-iquote,."};
    // nvcc splits lists at commas.
    for (const std::string& define : m_source.defines) words.push_back("-D" + escaped(define, ","));
    for (const std::string& folder : m_source.includeFolders) {
      if (copiesHeaders()) words.push_back("-I" + copyOf(fs::absolute(folder).lexically_normal()).string());
      words.push_back("-I" + fs::absolute(folder).string());
    }
    // A shared PyTorch has the runtime's headers, and pip then leaves them out beside a user's own nvcc.
    for (const fs::path& wheels : cudaFolders())
      if (wheels != m_nvcc.parent_path().parent_path())
        words.insert(words.end(), {"-isystem", wheels / "include", "-isystem", wheels / "include/cccl"});
    // Those headers may also be of another release of CUDA 13 than nvcc, which Thrust and CUB would refuse.
    if (!cudaFolders().empty()) words.emplace_back("-DCCCL_DISABLE_CTK_COMPATIBILITY_CHECK");
    if (usesOpenMp()) words.emplace_back("-Xcompiler=-fopenmp");
    return words;
  }

  /// A list of headers would not do as the key: it leaves out those that `__has_include` only looks for.
  std::string key() const {
    std::error_code ignored;
    std::string key = fmt::format("{} {}\n{}\n{}", fs::last_write_time(m_nvcc, ignored).time_since_epoch().count(),
                                  m_runtime.string(), joined(options(), "\n"), m_tree.files.front().text);
    const auto portable = [&](std::string text) {
      return replaced(std::move(text), m_folder->filename().string(), "");
    };
    for (const char* side : {"source_copy.cpp1.ii", "source_copy.cpp4.ii"})  // The device's and the host's.
      key += fmt::format("\n{:x}", std::hash<std::string>()(portable(readFile(m_work / side, kLargestProduct))));
    return portable(key);
  }

  ProcessOutcome runNvcc(const Words& task) const {
    Words words = options();
    words.insert(words.end(), task.begin(), task.end());
    words.insert(words.end(), {"--keep", "--keep-dir", m_work, sourceCopy()});
    return run(std::move(words));
  }

  void link() const {
    Words words{"g++",      m_work / "program.o",
                "-o",       *m_folder / "program",
                m_runtime,  "-no-pie",
                "-pthread", "-Wl,--gc-sections",
                "-Xlinker", "-rpath=" + m_runtime.parent_path().string()};
    if (usesOpenMp()) words.emplace_back("-fopenmp");
    if (const ProcessOutcome linked = run(std::move(words)); !linked.succeeded()) {
      std::vector<Diagnostic> diagnostics = readLinkerLog(linked.errors, m_path, m_source.file);
      requireMistake("the linker", linked, diagnostics);
      throw Error(std::move(diagnostics));
    }
    std::error_code ignored;
    // The first version of Landlock lets no file move to another folder.
    fs::copy_file(m_work / "source_copy.ptx", *m_folder / "ptx", ignored);
  }

  /// Beside the user's file, where its headers are.
  ProcessOutcome run(Words words) const {
    std::error_code missing;
    const fs::path beside = fs::path(m_path).parent_path();
    return runProcess({.words = std::move(words),
                       .environment = {"LC_ALL=C", "TMPDIR=" + m_work.string()},
                       .folder = fs::is_directory(beside, missing) ? beside : m_work,
                       .patience = limits().programCompileTime(),
                       .memoryBytes = limits().compileBytes},
                      m_stop);
  }

  /// Throws unless the tool failed over a mistake in the program.
  void requireMistake(const char* tool, const ProcessOutcome& outcome,
                      const std::vector<Diagnostic>& diagnostics) const {
    constexpr std::size_t kQuotedBytes = 2000;
    const std::string said = outcome.errors + outcome.output;
    for (const char* sign : {": out of memory", "virtual memory exhausted", "Out of memory", "std::bad_alloc'"})
      if (said.find(sign) != std::string::npos) throw Error(tooHungryText(tool), m_source.file);
    if (std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0) return;
    if (outcome.ending == ProcessOutcome::Ending::TimedOut)
      throw Error(tooSlowText(tool, limits().programCompileTime()), m_source.file);
    if (outcome.ending == ProcessOutcome::Ending::Signalled)
      throw Error(fmt::format("{} was ended by signal {}; run it again", tool, outcome.code), m_source.file);
    throw Error(fmt::format("{} failed: {}", tool, trimmed(std::string_view(said).substr(0, kQuotedBytes))),
                m_source.file);
  }

  const Source& m_source;
  const syntax::Tree& m_tree;
  std::string m_path;
  fs::path m_nvcc;
  fs::path m_runtime;
  const char* m_standard;
  std::stop_token m_stop;
  Folder m_folder = newFolder();
  fs::path m_work = *m_folder / "work";
  std::map<std::string, TextFile> m_files;  // The source and the user's headers that are known so far, by path.
  std::string m_key;                        // Empty if the source cannot be preprocessed.
  std::vector<Diagnostic> m_mistakes;
};

}  // namespace

Build build(const Source& source, const syntax::Tree& tree, const std::stop_token& stop) {
  Builder older(source, tree, "-std=c++17", stop);  // nvcc's default, and quicker.
  if (auto built = older.build()) return std::move(*built);
  Builder newer(source, tree, "-std=c++20", stop);
  auto built = newer.build();
  // A full disk or a killed compiler looks like a mistake too, so a failure of both is never kept.
  if (!built) throw Error(newer.mistakes());
  older.rememberMistakes();
  return std::move(*built);
}

}  // namespace gridlens::program
