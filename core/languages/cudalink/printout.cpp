#include "core/languages/cudalink/printout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/words.hpp"

namespace gridlens::cudalink {
namespace {

// Nobody reads more, and laying more out would stall a window.
constexpr std::size_t kMostTableColumns = 64;
constexpr std::size_t kMostTableCells = 2048;
constexpr std::size_t kMostPrintoutCells = 4096;
constexpr std::size_t kMostPrintoutBytes = 100'000;
constexpr std::size_t kCellsForFrame = 32;  // What a table costs besides its cells.

bool isForm(const Term& term) {
  return term.call() && isAmong(term.call()->head.name(), "MatrixForm TableForm") && !term.call()->arguments.empty();
}

/// Whether it is a form, or only arranges things among which there is one.
bool holdsForm(const Term& term) {
  return isForm(term) || (term.call() && isAmong(term.call()->head.name(), "List Row Column") &&
                          std::ranges::any_of(term.call()->arguments, holdsForm));
}

bool isListOfLists(const Term& term) {
  return term.list() && !term.list()->arguments.empty() &&
         std::ranges::all_of(term.list()->arguments, [](const Term& item) { return item.list() != nullptr; });
}

/// An item that is no list makes a row by itself.
std::span<const Term> cellsOfRow(const Term& row) {
  return row.list() ? std::span<const Term>(row.list()->arguments) : std::span(&row, 1);
}

}  // namespace

struct PrintoutWriter::Form {
  bool isMatrix = false;
  std::optional<Term> headings;  // The value of TableHeadings.

  /// Nothing if an option would arrange the list in a way that is not followed here.
  static std::optional<Form> of(const Call& call) {
    Form form{call.head.name() == "MatrixForm"};
    for (const Term& option : std::span(call.arguments).subspan(1)) {
      const Call* rule = option.call("Rule");
      if (!rule || rule->arguments.size() != 2) return std::nullopt;
      if (rule->arguments[0].name() == "TableHeadings")
        form.headings = rule->arguments[1];
      else if (!isAmong(rule->arguments[0].name(), "TableAlignments TableSpacing"))
        return std::nullopt;
    }
    return form;
  }

  /// Nothing if this level of the list has no headings.
  std::optional<std::string> headingAt(std::size_t level, std::size_t at) const {
    if (!headings) return std::nullopt;
    const Call* levels = headings->list();
    if (levels && level >= levels->arguments.size()) return std::nullopt;
    const Term& own = levels ? levels->arguments[level] : *headings;
    if (own.name() == "Automatic") return std::to_string(at + 1);
    if (!own.list()) return std::nullopt;
    return at < own.list()->arguments.size() ? toString(own.list()->arguments[at]) : "";
  }

  std::vector<std::string> headingsAt(std::size_t level, std::size_t count) const {
    std::vector<std::string> all;
    for (std::size_t at = 0; at < count; ++at)
      if (auto heading = headingAt(level, at)) all.push_back(std::move(*heading));
    return all;
  }
};

void PrintoutWriter::addLine(const Terms& terms) {
  if (!hasRoom()) return;
  for (const Term& term : terms) add(term);
  if (!m_line.empty() || std::ranges::none_of(terms, holdsForm)) endLine();
}

Printout PrintoutWriter::finish() && {
  if (m_isCut) m_printout.emplace_back("… (`gridlens run` prints more)\n");
  return std::move(m_printout);
}

bool PrintoutWriter::hasRoom() {
  m_isCut = m_isCut || m_cells >= kMostPrintoutCells || m_bytes + m_line.size() >= kMostPrintoutBytes;
  return !m_isCut;
}

void PrintoutWriter::endLine() {
  if (m_printout.empty() || !std::holds_alternative<std::string>(m_printout.back())) m_printout.emplace_back();
  m_bytes += m_line.size() + 1;
  std::get<std::string>(m_printout.back()) += std::exchange(m_line, {}) + '\n';
}

void PrintoutWriter::add(const Term& term) {
  if (!hasRoom()) return;
  const std::optional<Form> form = isForm(term) ? Form::of(*term.call()) : std::nullopt;
  if (form) {
    const Term& shown = term.call()->arguments.front();
    if (shown.list() && !shown.list()->arguments.empty() && !holdsForm(shown))
      addList(shown.list()->arguments, *form, {});
    else
      add(shown);
  } else if (holdsForm(term) && !isForm(term)) {
    for (const Term& item : term.call()->arguments) {
      add(item);
      if (!m_line.empty()) endLine();
    }
  } else {
    m_line += toString(term);
  }
}

void PrintoutWriter::addList(const Terms& items, const Form& form, std::vector<std::string> path) {
  if (!std::ranges::all_of(items, isListOfLists)) {
    addTable(items, form, path);
    return;
  }
  path.emplace_back();
  for (std::size_t at = 0; at < items.size() && hasRoom(); ++at) {
    path.back() = form.headingAt(path.size() - 1, at).value_or(std::to_string(at + 1));
    addList(items[at].list()->arguments, form, path);
  }
}

void PrintoutWriter::addTable(const Terms& items, const Form& form, const std::vector<std::string>& path) {
  std::size_t widest = 1;
  for (const Term& row : items) widest = std::max(widest, cellsOfRow(row).size());
  const std::size_t columns = std::min(widest, kMostTableColumns);

  PrintedTable table{.caption = path.empty() ? "" : "[[" + joined(path) + "]]", .isMatrix = form.isMatrix};
  for (const Term& item : std::span(items).first(std::min(items.size(), kMostTableCells / columns))) {
    std::vector<std::string>& row = table.rows.emplace_back(columns);
    const std::span<const Term> cells = cellsOfRow(item);
    for (std::size_t at = 0; at < std::min(columns, cells.size()); ++at) {
      row[at] = cells[at].call() ? brief(cells[at]) : toString(cells[at]);
      m_bytes += row[at].size();
    }
    if (m_bytes >= kMostPrintoutBytes) break;
  }
  table.rowHeadings = form.headingsAt(path.size(), table.rows.size());
  if (std::ranges::any_of(items, [](const Term& item) { return item.list() != nullptr; }))
    table.columnHeadings = form.headingsAt(path.size() + 1, columns);
  if (table.rows.size() < items.size() || columns < widest)
    table.omission = fmt::format("The first {} of {} and {} of {}.", table.rows.size(), counted(items.size(), "row"),
                                 columns, counted(widest, "column"));
  m_cells += table.rows.size() * columns + kCellsForFrame;
  if (!m_line.empty()) endLine();
  m_printout.emplace_back(std::move(table));
}

}  // namespace gridlens::cudalink
