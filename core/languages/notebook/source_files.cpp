#include "core/languages/notebook/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/cell_marks.hpp"
#include "core/base/error.hpp"
#include "core/base/text_edit.hpp"
#include "core/base/words.hpp"
#include "core/languages/notebook/cuda_cells.hpp"
#include "core/platform/files.hpp"

namespace gridlens {
namespace {

using notebook::Cell;

constexpr std::string_view kExtension = ".ipynb";
constexpr std::string_view kPythonPart = "python";
constexpr std::string_view kCudaMagics = "%%gridlens %%cuda %%cu %%cuda_group_save";
constexpr std::string_view kModulesWithoutKernels =
    "IPython PIL cv2 google math matplotlib numpy nvcc4jupyter os pandas pathlib random re shutil sys time";

bool mayLeadToKernels(std::string_view line) {
  std::string spaced(trimmed(line).substr(0, line.find('#')));
  std::ranges::replace(spaced, ',', ' ');
  const std::vector<std::string> words = notebook::shellWords(spaced);
  if (words.size() < 2) return false;
  if (words[0] == "%run") return true;
  if (words[0].starts_with('!'))
    return std::ranges::any_of(words, [](const std::string& word) { return word.ends_with(".py"); });
  if (!isAmong(words[0], "import from")) return false;
  for (std::size_t at = 1; at < words.size() && words[at] != "import"; at += words[at] == "as" ? 2 : 1)
    if (words[at] != "as" && !isAmong(words[at].substr(0, words[at].find('.')), kModulesWithoutKernels)) return true;
  return false;
}

/// Also for a kernel under a magic that is unknown here, which Python then refuses.
bool needsPython(const Cell& cell) {
  const bool isSaved = !cell.savedName().empty();
  return !cell.has(kCudaMagics) && std::ranges::any_of(cell.lines, [&](const std::string& line) {
    return mayLeadToKernels(line) || (!isSaved && line.find("__global__") != std::string::npos);
  });
}

class Notebook {
 public:
  explicit Notebook(std::string path)
      : m_path(std::move(path)), m_cells(notebook::readCells(readTextFile(m_path).text, m_path)) {
    const bool hasPython = notebook::buildsOtherFiles(m_cells) || std::ranges::any_of(m_cells, needsPython);
    for (const Cell& cell : m_cells)
      if (notebook::isCudaProgram(cell, m_cells)) parts.push_back(std::to_string(cell.number));
    if (hasPython || parts.empty()) parts.emplace_back(kPythonPart);
  }

  std::string textOf(std::string part) const {
    if (part.empty() && parts.size() == 1) part = parts.front();
    if (std::ranges::find(parts, part) == parts.end())
      throw Error(fmt::format("{}; name one, as in {}#{}",
                              part.empty() ? fmt::format("this notebook has several programs ({})", joined(parts))
                                           : fmt::format("'{}' is none of its programs ({})", part, joined(parts)),
                              m_path, parts.front()),
                  m_path);
    if (part == kPythonPart) return pythonText();
    return notebook::cudaTextOf(*std::ranges::find(m_cells, std::stoi(part), &Cell::number), m_cells, m_path);
  }

  std::vector<std::string> parts;

 private:
  std::string pythonText() const {
    std::string text;
    for (const Cell& cell : m_cells) {
      text += cellMark("#", {cell.number}) + "\n";
      text += cell.has(kCudaMagics) ? "# This cell is CUDA C++, which is checked by itself." : joined(cell.lines, "\n");
      text += &cell == &m_cells.back() ? "\n" : "\n\n";
    }
    return text;
  }

  std::string m_path;
  std::vector<Cell> m_cells;
};

}  // namespace

std::string fileOnDisk(const std::string& path) {
  const std::size_t sign = path.find_last_of("#/");
  const bool namesPart = sign != std::string::npos && path[sign] == '#' && path.substr(0, sign).ends_with(kExtension);
  return namesPart ? path.substr(0, sign) : path;
}

bool isNotebookPath(const std::string& path) { return fileOnDisk(path).ends_with(kExtension); }

std::vector<std::string> partsOf(const std::string& path) try {
  if (!path.ends_with(kExtension)) return {path};
  std::vector<std::string> parts = Notebook(path).parts;
  if (parts.size() == 1) return {path};
  for (std::string& part : parts) part.insert(0, path + "#");
  return parts;
} catch (const Error&) {
  return {path};  // Whoever reads it reports that.
}

TextFile readSource(const std::string& path) {
  if (!isNotebookPath(path)) return readTextFile(path);
  const std::string file = fileOnDisk(path);
  return {Notebook(file).textOf(path.substr(std::min(file.size() + 1, path.size())))};
}

void writeSource(const std::string& path, const TextFile& file) {
  if (isNotebookPath(path))
    throw Error("gridlens does not write notebooks; make the change in Jupyter, or save the code as a .py or .cu file",
                path);
  writeTextFile(path, file);
}

}  // namespace gridlens
