#include "core/scenes/steps/phases.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace gridlens::scenes {
namespace {

constexpr std::size_t kMostPhaseRows = 80;
constexpr std::size_t kMostPhaseCells = 60'000;
constexpr std::size_t kMostSources = 256;      // Of one write.
constexpr std::size_t kLongestCarried = 1024;  // Of a larger array, a row has only the elements that it writes.

struct Write {
  std::uint32_t access = 0;
  std::vector<std::uint32_t> reads;
};

class PhaseBuilder {
 public:
  explicit PhaseBuilder(const Trace& trace) : m_trace(trace) {}

  Phases build() && {
    std::vector<std::uint32_t> writes;
    for (const Trace::Step& step : m_trace.steps) {
      std::ranges::copy_if(step.accesses, std::back_inserter(writes),
                           [&](std::uint32_t access) { return m_trace.accesses[access].writes(); });
      if ((!step.passesBarrier && &step != &m_trace.steps.back()) || writes.empty()) continue;
      const bool isTooLong = writes.size() > kMostPhaseCells;
      if (isTooLong) writes.resize(kMostPhaseCells);
      for (const std::vector<Write>& level : levelsOf(writes)) {
        m_phases.isCut |= m_phases.rows.size() >= kMostPhaseRows || m_cells >= kMostPhaseCells;
        if (m_phases.isCut) return std::move(m_phases);
        addRow(level, step.phase);
      }
      m_phases.isCut = isTooLong;
      m_nextPhase = step.phase + 1;
      writes.clear();
    }
    return std::move(m_phases);
  }

 private:
  using Element = std::pair<std::size_t, std::int64_t>;  // With its memory.
  using Version = std::pair<Element, std::uint32_t>;     // With the write that gave it its value.

  Element elementOf(std::uint32_t access) const {
    return {m_trace.accesses[access].memory, m_trace.accesses[access].element};
  }
  Version versionReadBy(std::uint32_t read) const { return {elementOf(read), m_trace.accesses[read].origin}; }

  /// A write goes below those of its phase that it uses or replaces. Atomics on one element share a cell.
  std::vector<std::vector<Write>> levelsOf(std::span<const std::uint32_t> writes) const {
    std::vector<std::vector<Write>> levels;
    std::unordered_map<std::uint32_t, std::size_t> levelOf;
    std::map<Element, std::uint32_t> latest;
    const auto isAtomic = [&](std::uint32_t access) { return m_trace.accesses[access].kind == AccessKind::Atomic; };
    for (const std::uint32_t access : writes) {
      Write write{access, m_trace.sourcesOf(m_trace.accesses[access], kMostSources)};
      std::size_t level = 0;
      for (const std::uint32_t read : write.reads)
        if (const auto used = levelOf.find(m_trace.accesses[read].origin); used != levelOf.end())
          level = std::max(level, used->second + 1);
      if (const auto [replaced, isFirst] = latest.try_emplace(elementOf(access), access); !isFirst) {
        level = std::max(level, levelOf[replaced->second] + (isAtomic(access) && isAtomic(replaced->second) ? 0 : 1));
        replaced->second = access;
      }
      levelOf[access] = level;
      if (level == levels.size()) levels.emplace_back();
      levels[level].push_back(std::move(write));
    }
    return levels;
  }

  std::uint32_t presentWrite(const Element& element) const {
    const auto found = m_present.find(element);
    return found == m_present.end() ? Trace::kNone : found->second;
  }

  /// An array that the block writes has the same columns in every row, so that its elements stand one above another.
  void carry(std::map<Element, Phases::Cell>& cells) const {
    std::set<std::size_t> memories;
    for (const auto& cell : cells) memories.insert(cell.first.first);
    for (const std::size_t memory : memories) {
      const auto& histories = m_trace.memories[memory].histories;
      if (histories.size() > kLongestCarried || !m_trace.memories[memory].isWritten()) continue;
      for (const auto& [element, history] : histories)
        cells.try_emplace({memory, element}, Phases::Cell{memory, element, presentWrite({memory, element})});
    }
  }

  void append(Phases::Row row, std::map<Element, Phases::Cell> cells) {
    carry(cells);
    for (auto& [element, cell] : cells) {
      m_shown[{element, cell.write}] = {m_phases.rows.size(), row.cells.size()};
      row.cells.push_back(std::move(cell));
    }
    m_cells += row.cells.size();
    m_phases.rows.push_back(std::move(row));
  }

  /// Inputs are shown again above each row that uses them, which keeps their arrows short.
  bool isInput(const Version& version) const {
    const auto shown = m_shown.find(version);
    return shown == m_shown.end() || (version.second == Trace::kNone && shown->second.row + 1 < m_phases.rows.size() &&
                                      presentWrite(version.first) == Trace::kNone);
  }

  void addRow(const std::vector<Write>& writes, unsigned phase) {
    Phases::Row row{true, m_nextPhase, phase, m_trace.accesses[writes.front().access].step};
    std::map<Element, Phases::Cell> inputs;
    for (const Write& write : writes)
      for (const std::uint32_t read : write.reads)
        if (const Version version = versionReadBy(read); isInput(version))
          inputs[version.first] = {version.first.first, version.first.second, version.second};
    if (!inputs.empty()) append(row, std::move(inputs));

    std::map<Element, Phases::Cell> cells;
    for (const Write& write : writes) {
      const Element element = elementOf(write.access);
      Phases::Cell& cell = cells.try_emplace(element, Phases::Cell{element.first, element.second}).first->second;
      cell.write = write.access;
      cell.isWrittenHere = true;
      for (const std::uint32_t read : write.reads)
        if (const auto shown = m_shown.find(versionReadBy(read)); shown != m_shown.end())
          cell.sources.push_back(shown->second);
    }
    for (auto& [element, cell] : cells) {
      std::ranges::sort(cell.sources);
      cell.sources.erase(std::ranges::unique(cell.sources).begin(), cell.sources.end());
      m_present[element] = cell.write;
    }
    row.isOfInputs = false;
    append(row, std::move(cells));
  }

  const Trace& m_trace;
  Phases m_phases;
  unsigned m_nextPhase = 0;  // The first that no row stands for.
  std::size_t m_cells = 0;
  std::map<Element, std::uint32_t> m_present;  // The latest write in the rows so far.
  std::map<Version, Phases::Place> m_shown;    // The lowest cell that holds it.
};

}  // namespace

Phases phasesOf(const Trace& trace) { return PhaseBuilder(trace).build(); }

}  // namespace gridlens::scenes
