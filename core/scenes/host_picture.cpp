// The host code's calls from top to bottom, and beside each what it does to every buffer.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/words.hpp"
#include "core/scenes/pictures.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {
namespace {

struct UseLook {
  const char* word;
  const char* legend;
  Shade shade;
};

const UseLook& lookOfUse(HostCalls::Use use) {
  constexpr Shade kFirst = shades::kFirstCategory;
  // In the order of HostCalls::Use.
  static constexpr std::array<UseLook, 8> kLooks{{{"new", "allocated", kFirst + 2},
                                                  {"in", "copied into", kFirst + 1},
                                                  {"out", "copied from", kFirst + 5},
                                                  {"fill", "filled", kFirst + 7},
                                                  {"used", "given to a kernel", kFirst + 4},
                                                  {"written", "written by a kernel", kFirst},
                                                  {"host", "used by the host", kFirst + 6},
                                                  {"free", "freed", kFirst + 3}}};
  return kLooks.at(static_cast<std::size_t>(use));
}

class HostPicture final : public Picture {
 public:
  explicit HostPicture(const HostedRun& hosted) {
    const HostCalls& log = hosted.calls;
    key = title = "host code";
    subtitle = quantityText(log.calls.size() + log.omitted, "call") + ", from top to bottom";
    cellAspect = 2.8;
    columnNames = {"finding"};
    for (const auto& [number, buffer] : log.buffers)
      columnNames.push_back(buffer.name.empty() ? fmt::format("buffer {}", columnNames.size()) : buffer.name);
    addRows(log, hosted.summary);
    addFindings(hosted.summary);
    layout = CellLayout({columnNames.size(), m_rows.size()}, std::ssize(columnNames));
    marks = CellMask(layout.bounds());
    for (std::size_t y = 0; y < m_rows.size(); ++y)
      for (std::size_t x = 0; x < columnNames.size(); ++x)
        noteLook({static_cast<std::int64_t>(x), static_cast<std::int64_t>(y)}, m_rows[y].cells[x].look);
    if (!legend.empty()) std::ranges::stable_sort(legend.front().entries, {}, &LegendEntry::mark);
  }

  void shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t /*turns*/,
                Shade* shades) const override {
    for (const std::int64_t x : xs) *shades++ = entryAt({x, y}) ? entryAt({x, y})->look.shade : shades::kNothing;
  }

  CellText textAt(Cell cell) const override { return {entryAt(cell) ? entryAt(cell)->word : ""}; }

  std::string describe(Cell cell) const override {
    const Entry* entry = entryAt(cell);
    if (!entry || entry->look.shade == shades::kNothing) return {};
    return rowNames[cell.y] + '\n' +
           (entry->story.empty() ? columnNames[cell.x] + ": " + entry->look.text : entry->story);
  }

  Target targetAt(Cell cell) const override { return entryAt(cell) ? Target::ofLine(m_rows[cell.y].line) : Target{}; }

  std::vector<Outline> locate(const Target& target) const override {
    std::vector<Outline> outlines;
    for (std::size_t y = 0; y < m_rows.size() && target.line != 0; ++y)
      if (m_rows[y].line == target.line)
        outlines.push_back(layout.outlinesOf({{0, y, 0}, {columnNames.size()}}).front());
    return outlines;
  }

 private:
  struct Entry {
    LegendEntry look{{}, shades::kNothing};
    std::string word;
    std::string story;
  };
  struct Row {
    int line = 0;
    std::vector<Entry> cells;
  };

  const Entry* entryAt(Cell cell) const {
    return layout.bounds().contains(cell) ? &m_rows[cell.y].cells[cell.x] : nullptr;
  }

  Row& addRow(const std::string& text, int line) {
    rowNames.push_back(line != 0 ? fmt::format("line {}: {}", line, text) : text);
    return m_rows.emplace_back(line, std::vector<Entry>(columnNames.size()));
  }

  void addRows(const HostCalls& log, const Run& summary) {
    for (std::size_t each = 0; each < log.calls.size(); ++each) {
      if (log.omitted > 0 && each == log.gap) addRow(fmt::format("… {} more …", countText(log.omitted)), 0);
      const HostCalls::Call& call = log.calls[each];
      Row& row = addRow(call.text, call.line);
      for (const auto& [number, use] : call.uses) {
        const UseLook& look = lookOfUse(use);
        row.cells[1 + std::distance(log.buffers.begin(), log.buffers.find(number))] = {{look.legend, look.shade},
                                                                                       look.word};
      }
    }
    const auto failure = std::ranges::find(summary.findings, FindingKind::HostFailed, &Finding::kind);
    addRow(fmt::format("end with status {}", summary.host->exitStatus),
           failure == summary.findings.end() ? 0 : failure->line);
    for (std::size_t x = 1; const auto& [number, buffer] : log.buffers) addLifetime(x++, buffer, summary);
  }

  /// From the first call that names the buffer to the last, or to the end if nothing frees it.
  void addLifetime(std::size_t x, const HostCalls::Buffer& buffer, const Run& summary) {
    const auto isUsed = [&](const Row& row) { return row.cells[x].look.shade != shades::kNothing; };
    const auto end =
        buffer.isFreed ? std::ranges::find_if(m_rows.rbegin(), m_rows.rend(), isUsed).base() : m_rows.end();
    for (auto row = std::ranges::find_if(m_rows, isUsed); row < end; ++row)
      if (!isUsed(*row)) row->cells[x].look = {"held", shades::kUntouched};
    if (!buffer.isFreed && std::ranges::count(summary.findings, FindingKind::Leak, &Finding::kind) > 0)
      m_rows.back().cells[x] = {{"never freed", shades::kOtherSide, Mark::RedundantWrite}, "leak"};
  }

  /// Each goes beside the calls on its line, or else at the end.
  void addFindings(const Run& summary) {
    for (const Finding& finding : summary.findings) {
      if (finding.launch || finding.kind == FindingKind::Unwritten) continue;
      const LegendEntry look =
          finding.severity == Severity::Error     ? LegendEntry{"error", shades::kStray, Mark::Faulting}
          : finding.severity == Severity::Warning ? LegendEntry{"warning", shades::kOfMark, Mark::SuspectCall}
                                                  : LegendEntry{"note", shades::kPlainAlternate};
      const auto isOnLine = [&](const Row& row) { return row.line == finding.line && row.line != 0; };
      const auto row = std::ranges::find_if(m_rows, isOnLine);
      Entry& entry = (row == m_rows.end() ? m_rows.back() : *row).cells.front();
      const std::string_view name = toString(finding.kind);
      if (entry.word.empty() || look.mark > entry.look.mark) entry = {look, wordFor(finding.kind), entry.story};
      appendListed(entry.story, fmt::format("{}: {}", name, finding.message), "\n");
      if (finding.severity != Severity::Note && alert.find(name) == std::string::npos) appendListed(alert, name);
    }
  }

  /// Short enough for a cell.
  static std::string wordFor(FindingKind kind) {
    switch (kind) {
      case FindingKind::Race: return "no wait";
      case FindingKind::SuspectCall: return "suspect";
      case FindingKind::NothingLaunched: return "no launch";
      case FindingKind::Leak: return "leak";
      case FindingKind::RedundantWrite: return "same data";
      case FindingKind::OutOfBounds: return "too far";
      case FindingKind::InvalidPointer: return "pointer";
      default: return "failed";
    }
  }

  void noteLook(Cell cell, const LegendEntry& look) {
    if (look.shade == shades::kNothing) return;
    if (look.mark != Mark::None) marks.set(cell, look.mark);
    std::vector<LegendEntry>& entries = (legend.empty() ? legend.emplace_back() : legend.front()).entries;
    if (std::ranges::count(entries, look) == 0) entries.push_back(look);
  }

  std::vector<Row> m_rows;
};

}  // namespace

Sheet hostSheet(const HostedRun& hosted) {
  Sheet sheet{{std::make_shared<HostPicture>(hosted)}};
  if (hosted.summary.launches.empty()) sheet.heading = {"The host code launched no kernel."};
  return sheet;
}

}  // namespace gridlens::scenes
