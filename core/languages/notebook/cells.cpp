#include "core/languages/notebook/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/cell_marks.hpp"
#include "core/base/error.hpp"
#include "core/base/text_edit.hpp"
#include "core/base/words.hpp"

namespace gridlens::notebook {
namespace {

using nlohmann::json;

[[noreturn]] void failAsMalformed(const std::string& why, const std::string& path) {
  throw Error("this is no Jupyter notebook: " + why, path);
}

json parsed(std::string_view text, const std::string& path) try {
  return json::parse(text);
} catch (const json::parse_error& failure) {
  const auto line = std::ranges::count(text.substr(0, failure.byte), '\n') + 1;
  failAsMalformed(fmt::format("its JSON is broken or cut short at line {}", line), path);
} catch (const json::exception&) {
  failAsMalformed("its JSON holds a number that is too large", path);
}

void requirePython(const json& notebook, const std::string& path) {
  const json::json_pointer place("/metadata/kernelspec/language");
  if (!notebook.contains(place) || !notebook[place].is_string()) return;
  const auto language = notebook[place].get<std::string>();
  if (!language.empty() && !language.starts_with("python") && !language.starts_with("Python"))
    throw Error(fmt::format("this notebook's language is {:.40}, and gridlens reads only those for Python", language),
                path);
}

std::string sourceOf(const json& cell, int number, const std::string& path) {
  const auto source = cell.find("source");
  const auto isText = [](const json& piece) { return piece.is_string(); };
  // The library iterates over a lone string as over a list of one.
  if (source == cell.end() || !(source->is_array() || isText(*source)) || !std::ranges::all_of(*source, isText))
    failAsMalformed(fmt::format("the \"source\" of cell {} is not text", number), path);
  std::string text;
  for (const json& piece : *source) text += piece.get_ref<const std::string&>();
  if (text.find('\0') != std::string::npos) throw Error(fmt::format("cell {} holds a null character", number), path);
  return text;
}

Cell cellOf(std::string_view text, int number) {
  Cell cell{.number = number};
  for (const Span span : splitLines(text))
    cell.lines.push_back(std::string(span.in(text)) + (readCellMark(span.in(text)) ? " " : ""));
  const auto first = std::ranges::find_if(cell.lines, [](const std::string& line) { return !trimmed(line).empty(); });
  if (first != cell.lines.end() && trimmed(*first).starts_with("%%")) {
    cell.magic = shellWords(*first);
    cell.body = first - cell.lines.begin() + 1;
  }
  return cell;
}

}  // namespace

bool Cell::has(std::string_view names) const { return !magic.empty() && isAmong(magic.front(), names); }

std::string Cell::savedName() const {
  if (!has("%%writefile %%file %%cuda_group_save %%cuda")) return {};
  const bool isOption = !has("%%writefile %%file");
  for (std::size_t at = 1; at < magic.size(); ++at) {
    if (isOption && magic[at].starts_with("--name=")) return magic[at].substr(magic[at].find('=') + 1);
    if (isOption ? isAmong(magic[at - 1], "-n --name") : !magic[at].starts_with('-'))
      return std::filesystem::path(magic[at]).filename();
  }
  return {};
}

std::vector<Cell> readCells(std::string_view text, const std::string& path) {
  const json notebook = parsed(text, path);
  if (notebook.contains("worksheets"))
    throw Error("this notebook has format 3; open and save it in Jupyter, which makes it format 4", path);
  if (!notebook.contains("cells") || !notebook["cells"].is_array())
    failAsMalformed("it has no list of \"cells\"", path);
  requirePython(notebook, path);

  std::vector<Cell> cells;
  int number = 0;
  for (const json& cell : notebook["cells"]) {
    ++number;
    if (!cell.contains("cell_type") || !cell["cell_type"].is_string())
      failAsMalformed(fmt::format("cell {} has no \"cell_type\"", number), path);
    if (cell["cell_type"] != "code") continue;
    if (const std::string source = sourceOf(cell, number, path); !trimmed(source).empty())
      cells.push_back(cellOf(source, number));
  }
  if (cells.empty()) throw Error("this notebook has no code", path);
  return cells;
}

std::vector<std::string> shellWords(std::string_view line) {
  std::vector<std::string> words;
  bool isInWord = false;
  char quote = 0;
  for (const char c : line) {
    const bool isGap = quote == 0 && (c == ' ' || c == '\t');
    if (!isGap && !isInWord) words.emplace_back();
    isInWord = !isGap;
    if (quote == 0 ? c == '"' || c == '\'' : c == quote)
      quote = quote == 0 ? c : '\0';
    else if (!isGap)
      words.back() += c;
  }
  return words;
}

}  // namespace gridlens::notebook
