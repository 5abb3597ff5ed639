#include "core/languages/program/nvcc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/limits.hpp"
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
  Words places{GRIDLENS_CUDA_INCLUDE "/../bin/nvcc", "/usr/local/cuda-13/bin/nvcc"};
  if (const auto folder = findDownload("nvcc")) places.insert(places.begin() + 1, *folder / "nvidia/cu13/bin/nvcc");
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

class Builder {
 public:
  Builder(const Source& source, const cuda::SourceFiles& sources, std::stop_token stop)
      : m_source(source),
        m_sources(sources),
        m_path(sources.files.front().path),
        m_stop(std::move(stop)),
        m_compile{findNvcc(source), "-c", "-gencode=arch=compute_90,code=sm_90", source.debug ? "-G" : "-lineinfo",
                  "--extended-lambda", "--expt-relaxed-constexpr", "-Xptxas=-v",
                  // Lines for findings in host code; and only the calls that it can reach need to exist.
                  "-Xcompiler=-g1,-ffunction-sections,-iquote,."} {
    // nvcc splits lists at commas.
    for (const std::string& define : source.defines) m_compile.push_back("-D" + escaped(define, ","));
    for (const std::string& folder : source.includeFolders) m_compile.push_back("-I" + fs::absolute(folder).string());
    const fs::path runtime = findRuntime();
    m_link = {
        runtime, "-no-pie", "-pthread", "-Wl,--gc-sections", "-Xlinker", "-rpath=" + runtime.parent_path().string()};
    const auto usesOpenMp = [](const cuda::SourceFile& file) { return file.text.find("omp.h") != std::string::npos; };
    if (std::ranges::any_of(sources.files, usesOpenMp)) {
      m_compile.emplace_back("-Xcompiler=-fopenmp");
      m_link.emplace_back("-fopenmp");
    }
  }

  std::string key() const {
    std::error_code ignored;
    std::string key = std::to_string(fs::last_write_time(m_compile[0], ignored).time_since_epoch().count());
    for (const Words* words : {&m_compile, &m_link})
      for (const std::string& word : *words) key += '\0' + word;
    for (const cuda::SourceFile& file : m_sources.files) key += '\0' + file.path + '\0' + file.text;
    return key;
  }

  void fill(const fs::path& folder) const {
    const fs::path work = folder / "work";
    std::error_code failure;
    fs::create_directory(work, failure);
    writeCopies(work);
    ProcessOutcome compiled = compile(work, "-std=c++17");  // nvcc's default, and quicker.
    if (compiled.ending == ProcessOutcome::Ending::Exited && !compiled.succeeded())
      compiled = compile(work, "-std=c++20");
    const std::string log = compiled.output + compiled.errors;
    if (!compiled.succeeded()) fail("nvcc", compiled, readCompilerLog(log, m_path, m_source.file));

    const ProcessOutcome linked = run({"g++", work / "program.o", "-o", folder / "program"}, m_link, work);
    if (!linked.succeeded()) fail("the linker", linked, readLinkerLog(linked.errors, m_path, m_source.file));
    writeTextFile(folder / "log", {log});
    fs::rename(work / "program.ptx", folder / "ptx", failure);
    fs::remove_all(work, failure);
  }

 private:
  /// The text may be unsaved, and nvcc cannot read UTF-16, so it gets copies that claim to be the files.
  void writeCopies(const fs::path& work) const {
    const auto isUtf16 = [](const cuda::SourceFile& header) {
      const Encoding encoding = readTextFile(header.path).encoding;
      return encoding == Encoding::Utf16Little || encoding == Encoding::Utf16Big;
    };
    const bool copiesHeaders = std::any_of(m_sources.files.begin() + 1, m_sources.files.end(), isUtf16);
    const auto nameOf = [](std::size_t index) { return index == 0 ? "program.cu" : fmt::format("copy-{}.h", index); };
    for (std::size_t index = 0; index < (copiesHeaders ? m_sources.files.size() : 1); ++index) {
      const cuda::SourceFile& file = m_sources.files[index];
      TextEdits edits;
      for (const cuda::LocalInclude& include : file.includes)
        if (copiesHeaders) edits.push_back({include.name, '"' + nameOf(include.file) + '"'});
      writeFile(work / nameOf(index),
                fmt::format("#line 1 \"{}\"\n{}\n", escaped(file.path, "\\\""), applyEdits(file.text, edits)));
    }
  }

  ProcessOutcome compile(const fs::path& work, const char* standard) const {
    return run(m_compile, {standard, "--keep", "--keep-dir", work, "-o", work / "program.o", work / "program.cu"},
               work);
  }

  /// Beside the user's file, where its headers are.
  ProcessOutcome run(Words words, const Words& more, const fs::path& work) const {
    words.insert(words.end(), more.begin(), more.end());
    std::error_code missing;
    const fs::path beside = fs::path(m_path).parent_path();
    return runProcess({.words = std::move(words),
                       .environment = {"LC_ALL=C", "TMPDIR=" + work.string()},
                       .folder = fs::is_directory(beside, missing) ? beside : work,
                       .patience = limits().programCompileTime(),
                       .memoryBytes = limits().compileBytes},
                      m_stop);
  }

  [[noreturn]] void fail(const char* tool, const ProcessOutcome& outcome, std::vector<Diagnostic> diagnostics) const {
    constexpr std::size_t kQuotedBytes = 2000;
    const std::string said = outcome.errors + outcome.output;
    for (const char* sign : {": out of memory", "virtual memory exhausted", "Out of memory", "std::bad_alloc'"})
      if (said.find(sign) != std::string::npos) throw Error(tooHungryText(tool), m_source.file);
    if (std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0)
      throw Error(std::move(diagnostics));
    if (outcome.ending == ProcessOutcome::Ending::TimedOut)
      throw Error(tooSlowText(tool, limits().programCompileTime()), m_source.file);
    if (outcome.ending == ProcessOutcome::Ending::Signalled)
      throw Error(fmt::format("{} was ended by signal {}; run it again", tool, outcome.code), m_source.file);
    throw Error(fmt::format("{} failed: {}", tool, trimmed(std::string_view(said).substr(0, kQuotedBytes))),
                m_source.file);
  }

  const Source& m_source;
  const cuda::SourceFiles& m_sources;
  std::string m_path;
  std::stop_token m_stop;
  Words m_compile;
  Words m_link;
};

}  // namespace

Build build(const Source& source, const cuda::SourceFiles& sources, const std::stop_token& stop) {
  const Builder builder(source, sources, stop);
  const Folder folder = cachedFolder(builder.key(), [&](const fs::path& empty) { builder.fill(empty); });
  return {folder, *folder / "program", readFile(*folder / "ptx", kLargestProduct),
          readFile(*folder / "log", kLargestProduct)};
}

}  // namespace gridlens::program
