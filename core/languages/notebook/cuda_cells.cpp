#include "core/languages/notebook/cuda_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "core/base/cell_marks.hpp"
#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text_edit.hpp"
#include "core/base/words.hpp"
#include "core/directives/rewrite.hpp"

namespace gridlens::notebook {
namespace {

using Words = std::vector<std::string>;

std::string nameOf(std::string_view path) { return std::filesystem::path(path).filename(); }

/// The words of each line that starts nvcc, with `!` or in a cell for the shell.
std::vector<Words> nvccCommands(const Cell& cell) {
  std::vector<Words> commands;
  for (const std::string& line : cell.lines)
    if (line.find("nvcc") != std::string::npos && (trimmed(line).starts_with('!') || cell.has("%%bash %%sh %%shell")))
      commands.push_back(shellWords(line));
  return commands;
}

/// The first from this cell on.
Words commandThatBuilds(const Cell& cell, const std::vector<Cell>& all) {
  const std::string name = cell.savedName();
  for (const Cell& later : all)
    if (later.number > cell.number)
      for (const Words& command : nvccCommands(later))
        if (std::ranges::any_of(command, [&](const std::string& word) { return nameOf(word) == name; })) return command;
  return {};
}

/// Empty unless the line is `#include "…"`.
std::string includedName(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with("include")) return {};
  const std::size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos || line[open] != '"') return {};
  return nameOf(line.substr(open + 1, line.find('"', open + 1) - open - 1));
}

bool isIncluded(const Cell& cell, const std::vector<Cell>& all) {
  const std::string name = cell.savedName();
  return std::ranges::any_of(all, [&](const Cell& other) {
    return std::ranges::any_of(other.lines, [&](const std::string& line) { return includedName(line) == name; });
  });
}

bool isNamedByPython(const std::string& name, const std::vector<Cell>& all) {
  const auto namesIt = [&](std::string_view line) {
    return line.substr(0, line.find_first_of("!%#")).find(name) != std::string_view::npos;
  };
  return std::ranges::any_of(
      all, [&](const Cell& cell) { return cell.magic.empty() && std::ranges::any_of(cell.lines, namesIt); });
}

/// The values of an option that is written `-D x`, `-Dx`, `--set x` or `--set=x`. They are taken out of `words`.
Words takeValues(Words& words, std::string_view option) {
  const std::string attached = std::string(option) + (option.starts_with("--") ? "=" : "");
  Words values;
  Words rest;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == option && at + 1 < words.size())
      values.push_back(words[++at]);
    else if (words[at].starts_with(attached))
      values.push_back(words[at].substr(attached.size()));
    else
      rest.push_back(words[at]);
  }
  words = std::move(rest);
  return values;
}

std::pair<std::string, std::string> nameAndValue(const std::string& setting, const char* otherwise) {
  const std::size_t sign = setting.find('=');
  return {setting.substr(0, sign), sign == std::string::npos ? otherwise : setting.substr(sign + 1)};
}

class Assembler {
 public:
  Assembler(const Cell& program, const std::vector<Cell>& all, const std::string& path)
      : m_program(program), m_all(all), m_path(path) {}

  std::string assemble() {
    Words options(m_program.magic.begin() + 1, m_program.magic.end());
    Words settings;
    if (m_program.has("%%gridlens")) {
      settings = takeValues(options, "--set");
      takeValues(options, "--lesson");
      std::erase(options, "--hints");
    } else {
      options = compilerOptions(options);
    }
    for (const std::string& define : takeValues(options, "-D")) {
      const auto [name, value] = nameAndValue(define, "1");
      m_text += fmt::format("{}\n#define {} {}\n", mark(m_program, m_program.body - 1), name, value);
    }
    if (m_program.has("%%gridlens") && !options.empty())
      fail(m_program, fmt::format("{} works only in the running notebook", options.front()));
    add(m_program);
    for (const std::string& setting : settings) {
      const auto [name, value] = nameAndValue(setting, "");
      m_text = applyEdits(m_text, setConstant(m_text, name, value));
    }
    return m_text;
  }

 private:
  [[noreturn]] void fail(const Cell& cell, const std::string& why) const {
    throw Error(fmt::format("cell {} cannot be checked from the file: {}", cell.number, why), m_path);
  }

  static std::string mark(const Cell& cell, std::size_t index) {
    return cellMark("//", {cell.number, static_cast<int>(index) + 1});
  }

  Words compilerOptions(Words options) const {
    const bool isSaved = !m_program.savedName().empty();
    const std::string given = joined(takeValues(options, "--compiler-args"), " ");
    const Words words = isSaved ? commandThatBuilds(m_program, m_all)
                                : shellWords(given + " " + joined(takeValues(options, "-c"), " "));
    for (const std::string& word : words)
      if (word.find_first_of("${") != std::string::npos && (!isSaved || word.starts_with("-D")))
        fail(m_program, fmt::format("its compiler is given {}, which only the running notebook knows", word));
    return words;
  }

  /// The last to save it before the program, or else the first after.
  const Cell* cellSavedAs(const std::string& name) const {
    const Cell* found = nullptr;
    for (const Cell& cell : m_all)
      if (!name.empty() && cell.savedName() == name && (found == nullptr || cell.number < m_program.number))
        found = &cell;
    return found;
  }

  void add(const Cell& cell) {
    const auto appends = [](const std::string& word) { return isAmong(word, "-a --append"); };
    if (cell.has("%%writefile %%file") && std::ranges::any_of(cell.magic, appends))
      fail(cell, "it adds to a file, so check that file itself");
    if (m_text.size() > limits().sourceBytes) fail(m_program, "it is too long; --max-source raises the limit");
    if (std::cmp_greater(m_closed.size(), limits().nesting)) fail(m_program, tooDeepText("#include"));
    if (!m_closed.insert(cell.number).second) return;
    bool isOnce = false;
    m_text += mark(cell, cell.body) + "\n";
    for (std::size_t at = cell.body; at < cell.lines.size(); ++at) {
      const std::string& line = cell.lines[at];
      const Cell* header = cellSavedAs(includedName(line));
      const bool saysOnce = shellWords(line) == Words{"#pragma", "once"};
      isOnce = isOnce || saysOnce;
      m_text += (header != nullptr || saysOnce ? "// " : "") + line + "\n";
      if (header == nullptr) continue;
      add(*header);
      m_text += mark(cell, at + 1) + "\n";
    }
    if (!isOnce) m_closed.erase(cell.number);
  }

  const Cell& m_program;
  const std::vector<Cell>& m_all;
  const std::string& m_path;
  std::string m_text;
  std::set<int> m_closed;  // The cells that are being added, and those that may be added only once.
};

}  // namespace

bool isCudaProgram(const Cell& cell, const std::vector<Cell>& all) {
  const std::string name = cell.savedName();
  if (name.empty()) return cell.has("%%gridlens %%cuda %%cu");
  const auto showsKernel = [](const std::string& line) { return line.find("__global__") != std::string::npos; };
  const bool isCuda = name.ends_with(".cu") || (name.ends_with(".cpp") && std::ranges::any_of(cell.lines, showsKernel));
  return isCuda && !isIncluded(cell, all) && (!isNamedByPython(name, all) || !commandThatBuilds(cell, all).empty());
}

bool buildsOtherFiles(const std::vector<Cell>& all) {
  std::set<std::string> saved;
  for (const Cell& cell : all) {
    saved.insert(cell.savedName());
    for (const Words& command : nvccCommands(cell))
      for (const std::string& word : command)
        if (word.ends_with(".cu") && !saved.contains(nameOf(word))) return true;
  }
  return false;
}

std::string cudaTextOf(const Cell& cell, const std::vector<Cell>& all, const std::string& path) {
  return Assembler(cell, all, path).assemble();
}

}  // namespace gridlens::notebook
