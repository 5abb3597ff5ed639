#include <algorithm>
#include <bit>

#include "core/engine/checks/tally.hpp"

// The part of Tally that turns its cells into findings.
namespace gridlens {
namespace {

constexpr std::uint32_t kWordBits = 64;

/// A bit for each of up to 64 granules from `first` that passes the test.
template <class Test>
std::uint64_t wordOf(std::uint32_t first, std::uint32_t end, Test test) {
  std::array<std::uint8_t, kWordBits> holds{};
  const std::uint32_t count = std::min(kWordBits, end - first);
  for (std::uint32_t bit = 0; bit < count; ++bit) holds[bit] = test(std::size_t{first} + bit);
  constexpr std::uint64_t kGatherer = 0x0102'0408'1020'4080;  // Brings the lowest bit of each byte into the highest.
  std::uint64_t word = 0;
  unsigned shift = 0;
  for (const std::uint64_t eight : std::bit_cast<std::array<std::uint64_t, 8>>(holds))
    word |= (eight * kGatherer >> 56) << 8 * shift++;
  return word;
}

}  // namespace

void Tally::settle(const Page& page, std::uint64_t block, bool inOrder, FaultLog& log, Docket& docket) const {
  using namespace tally;
  const auto elementOf = [&](std::uint64_t granule) {
    return (granule << m_array.granuleShift) / m_array.elementBytes;
  };
  const std::uint32_t granulesEach = m_array.elementBytes >> m_array.granuleShift;
  const std::uint32_t words = (page.granules + kWordBits - 1) / kWordBits;
  std::array<std::uint64_t, kPageBytes / kWordBits> raced{};
  std::array<std::uint64_t, kPageBytes / kWordBits> open{};

  const auto report = [&](const Kind& kind, FindingKind finding, const auto& bitsOf) {
    const FaultSite site{kind.line, finding, m_number, kind.access};
    ElementSet* elements = nullptr;
    for (std::uint32_t word = 0; word < words; ++word) {
      std::uint64_t bits = bitsOf(word);
      const std::uint32_t first = page.firstGranule + word * kWordBits;
      if (bits != 0 && !elements) {
        elements = &log.at(site).elements();
        const std::uint64_t lowest = elementOf(first + std::countr_zero(bits));
        docket.addWitness(site,
                          {lowest,
                           block,
                           std::max<std::uint32_t>(lowest * granulesEach, page.firstGranule),
                           std::min<std::uint32_t>((lowest + 1) * granulesEach, page.firstGranule + page.granules),
                           {page.touchedBy->first, inOrder ? page.lastNews : page.touchedBy->last}});
      }
      if (bits != 0 && granulesEach == 1) elements->insert(first, std::exchange(bits, 0));
      for (; bits != 0; bits &= bits - 1)
        elements->insert(static_cast<std::int64_t>(elementOf(first + std::countr_zero(bits))));
    }
  };
  const auto having = [&](const Marks& marks, std::uint32_t word, std::uint32_t wanted, std::uint32_t without) {
    return wordOf(word * kWordBits, page.granules, [=, states = marks.cells.states](std::size_t granule) {
      return (states[granule] & (wanted | without)) == wanted;
    });
  };
  const auto touched = [&](const Marks& marks, std::uint32_t word) {
    return wordOf(word * kWordBits, page.granules,
                  [times = marks.cells.times](std::size_t granule) { return times[granule] != 0; });
  };
  const auto verdictsOf = [&](const Marks& marks) {
    std::uint32_t all = 0;
    for (const std::uint32_t state : std::span(marks.cells.states, page.granules)) all |= state;
    return all & kVerdicts;
  };

  for (const Marks& marks : page.marks) {
    const std::uint32_t verdicts = verdictsOf(marks);
    if (verdicts & kRaced)
      report(marks.kind, FindingKind::Race, [&](std::uint32_t word) {
        const std::uint64_t bits = having(marks, word, kRaced, 0);
        raced[word] |= bits;
        return bits;
      });
    for (std::uint32_t word = 0; word < words; ++word) {
      if (verdicts & kMayHaveRaced) open[word] |= having(marks, word, kMayHaveRaced, kRaced);
      if (verdicts & kMayBeExcused) open[word] |= having(marks, word, kMayBeExcused, kExcused);
      // Whether such a read is too early depends on the other bytes of its element.
      if (marks.kind.isEarly && (m_array.hasPadding || marks.kind.isPartial)) open[word] |= touched(marks, word);
    }
  }
  for (const Marks& marks : page.marks) {
    if (marks.kind.isEarly)
      report(marks.kind, FindingKind::UninitializedRead,
             [&](std::uint32_t word) { return touched(marks, word) & having(marks, word, 0, kExcused) & ~open[word]; });
    if (marks.kind.access == AccessKind::Write && (verdictsOf(marks) & kRedundant))
      report(marks.kind, FindingKind::RedundantWrite,
             [&](std::uint32_t word) { return having(marks, word, kRedundant, 0) & ~raced[word] & ~open[word]; });
  }
  if (std::ranges::all_of(open, [](std::uint64_t bits) { return bits == 0; })) return;
  docket.addBlocks(*page.touchedBy);
  std::vector<std::uint32_t>& suspects = docket.suspectsOf(m_number);
  for (std::uint32_t word = 0; word < words; ++word)
    for (std::uint64_t bits = open[word]; bits != 0; bits &= bits - 1)
      suspects.push_back(page.firstGranule + word * kWordBits + std::countr_zero(bits));
}

void Tally::settle(std::uint64_t block, bool inOrder, FaultLog& log, Docket& docket) {
  for (const std::unique_ptr<Page>& page : m_pages) {
    if (!page || !page->touchedBy) continue;
    settle(*page, block, inOrder, log, docket);
    if (!m_array.isShared) continue;
    for (const Marks& marks : page->marks) {
      std::fill_n(marks.cells.times, page->granules, 0);
      std::fill_n(marks.cells.states, page->granules, 0);
    }
    std::ranges::fill(page->written, 0);
    page->unwritten = page->granules;
    page->touchedBy.reset();
    page->lastNews = 0;
  }
}

}  // namespace gridlens
