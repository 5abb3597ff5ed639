#include "core/grading/visible_files.hpp"

#include <algorithm>
#include <sstream>

#include "core/base/words.hpp"
#include "core/compiler/python_tree.hpp"
#include "core/directives/python_text.hpp"
#include "core/platform/installation.hpp"
#include "core/platform/process.hpp"

namespace gridlens::grading {
namespace {

namespace fs = std::filesystem;

bool isWithin(const Path& inner, const Path& outer) { return std::ranges::mismatch(outer, inner).in1 == outer.end(); }

/// An installation's prefix may be /usr or a home folder, which hold much else.
void addPrefix(Paths& files, const Path& prefix) {
  for (const char* part : {"bin", "lib", "lib64", "libexec", "include", "share", "targets", "nvvm", "pyvenv.cfg"})
    files.insert(realPathOf(prefix / part));
}

void addPrefixOf(Paths& files, const std::string& program) {
  if (const auto found = program.empty() ? std::nullopt : findProgram(program))
    addPrefix(files, realPathOf(*found).parent_path().parent_path());
}

/// "data/image_%d.pgm" names the folder, since the rest is filled in later.
void addNamedFile(Paths& data, const Path& folder, const Path& name) {
  std::error_code missing;
  Path named = folder / name;
  if (!fs::exists(named, missing) && name.is_relative()) named = named.parent_path();
  named = realPathOf(named);
  const bool isFolder = fs::is_directory(named, missing);
  if (fs::is_regular_file(named, missing) || (isFolder && name.is_relative() && !isWithin(folder, named)))
    data.insert(named);
}

}  // namespace

Path realPathOf(const Path& path) {
  std::error_code failure;
  const Path whole = fs::absolute(path.empty() ? "." : path, failure);
  const Path real = fs::weakly_canonical(whole, failure);
  return failure ? whole : real.has_filename() ? real : real.parent_path();
}

Path placeOf(const Path& file) { return realPathOf(file.parent_path()) / file.filename(); }

Paths filesNamedBy(const Source& flags, const std::vector<std::string>& data) {
  Paths files;
  for (const auto* list : {&data, &flags.includeFolders, &flags.arguments})
    for (const std::string& path : *list)
      if (std::error_code missing; fs::exists(path, missing))
        files.insert(realPathOf(path));
      else if (list == &data)
        throw Error("--data names no file or folder", path);
  return files;
}

Paths toolFiles() {
  Paths files{realPathOf(besideThisProgram(""))};
  for (const Path& each : systemFiles()) files.insert(realPathOf(each));
  for (const char* toolkit : {GRIDLENS_CUDA_INCLUDE "/..", "/usr/local/cuda", "/usr/local/cuda-13"})
    addPrefix(files, toolkit);
  for (const Path& wheels : cudaFolders()) addPrefix(files, wheels);
  for (const char* download : {"nvcc", "python"})
    if (const auto folder = findDownload(download)) files.insert(realPathOf(*folder));
  for (const std::string& program : {std::string("g++"), variableOr("GRIDLENS_NVCC", "")}) addPrefixOf(files, program);
  if (const std::string worker = variableOr("GRIDLENS_GPU_WORKER", ""); !worker.empty())
    files.insert(realPathOf(worker));
  std::istringstream libraries(variableOr("LD_LIBRARY_PATH", ""));
  for (std::string folder; std::getline(libraries, folder, ':');)
    if (folder.starts_with('/')) files.insert({realPathOf(folder), realPathOf(Path(folder) / "../include")});
  return files;
}

PythonSetUp findPythonSetUp() try {
  // It imports nothing that is not loaded already, since the current folder may be a student's.
  const std::string question =
      "import site, sys; print(sys.executable, site.getuserbase(), sys.prefix, sys.base_prefix, *sys.path, sep='\\n')";
  std::istringstream answer(runProcess({.words = {syntax::pythonProgram({}), "-c", question}, .folder = "/"}).output);
  std::vector<std::string> lines;
  for (std::string line; std::getline(answer, line);) lines.push_back(line);
  constexpr std::size_t kFirstOfPath = 4;
  if (lines.size() < kFirstOfPath) return {};

  // What is on the PATH may be a script that picks a Python by the files in a home folder.
  PythonSetUp python{
      .environment = {variableOr("GRIDLENS_PYTHON", "").empty()
                          ? "PATH=" + Path(lines[0]).parent_path().string() + ':' + variableOr("PATH", "")
                          : "GRIDLENS_PYTHON=" + lines[0],
                      "PYTHONUSERBASE=" + lines[1], "PYTHONDONTWRITEBYTECODE=1"}};
  for (const std::string& prefix : {lines[2], lines[3]}) addPrefix(python.files, prefix);
  for (const std::string& folder : std::span(lines).subspan(kFirstOfPath))
    if (folder.starts_with('/') && folder != "/") python.files.insert(realPathOf(folder));
  return python;
} catch (const Error&) {
  return {};
}

Paths dataOf(const Assignment& assignment) {
  const Path folder = realPathOf(Path(assignment.source.file).parent_path());
  Paths data;
  const auto addStringsOf = [&](std::string_view text) {
    std::string_view previous;
    for (const CppToken& token : assignment.isPython() ? tokenizePython(text) : tokenizeCpp(text)) {
      const std::size_t quote = token.text.find_first_of("\"'");
      if (token.kind == CppToken::Kind::String && token.text.size() > quote + 2)
        addNamedFile(data, folder, token.text.substr(quote + 1, token.text.size() - quote - 2));
      if (assignment.isPython() && token.kind == CppToken::Kind::Identifier && isAmong(previous, "import from"))
        for (const char* ending : {"", ".py"}) addNamedFile(data, folder, std::string(token.text) + ending);
      previous = token.text;
    }
  };
  for (const syntax::File& file : assignment.tree->files) {
    data.insert(realPathOf(file.path));
    addStringsOf(file.text);
  }
  for (const syntax::Macro& macro : assignment.tree->macroDefinitions) addStringsOf(macro.body);
  for (const BufferDirective& buffer : assignment.directives.buffers) addStringsOf(buffer.textOf(buffer.declaration));
  for (const ExpectDirective& expectation : assignment.directives.expectations)
    addStringsOf(expectation.textOf(expectation.value.span));
  for (const CaseDirective& each : assignment.cases)
    for (const std::string& word : each.arguments) addNamedFile(data, folder, word);
  data.erase(realPathOf(assignment.source.file));
  return data;
}

Paths filesIn(const Path& folder) {
  Paths files;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure))
    if (!entry->path().filename().string().starts_with('.')) files.insert(entry->path());
  return files;
}

void allowReading(Confinement& confinement, const Path& root, const Paths& secrets) {
  const auto secret = secrets.lower_bound(root);
  if (secret == secrets.end() || !isWithin(*secret, root)) {
    confinement.readable.push_back(root);
    return;
  }
  if (*secret == root) return;
  // Landlock can only allow, so the folder is allowed piece by piece.
  confinement.listable.push_back(root);
  std::error_code failure;
  for (fs::directory_iterator entry(root, failure), end; !failure && entry != end; entry.increment(failure))
    allowReading(confinement, entry->path(), secrets);
}

}  // namespace gridlens::grading
