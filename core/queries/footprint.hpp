#pragma once

#include <bit>
#include <limits>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "core/model/run.hpp"

namespace gridlens {

/// Whose accesses to gather. What is left empty matches all.
struct FootprintQuery {
  std::size_t launch = 0;
  std::vector<std::size_t> arrays;
  std::uint64_t sharedBlock = 0;  // Whose copy of a shared array.
  std::optional<std::uint64_t> block;
  std::optional<std::uint32_t> thread;
  std::uint32_t firstTurn = 0;  // These two are indices into Timeline::turns.
  std::uint32_t endTurn = std::numeric_limits<std::uint32_t>::max();

  bool operator==(const FootprintQuery&) const = default;
};

/// The elements of one array that a thread, a block or a stretch of the schedule touched.
class Footprint {
 public:
  explicit Footprint(std::int64_t size) : m_size(size), m_inside(static_cast<std::size_t>((size + 63) / 64)) {}

  void add(std::int64_t element);
  bool empty() const { return m_empty; }

  /// Visits the elements inside the array in rising order, then those outside it.
  template <class Visit>
  void forEach(Visit visit) const {
    for (std::size_t word = 0; word < m_inside.size(); ++word)
      for (std::uint64_t bits = m_inside[word]; bits != 0; bits &= bits - 1)
        visit(static_cast<std::int64_t>(word * 64) + std::countr_zero(bits));
    for (const std::int64_t element : m_outside) visit(element);
  }

 private:
  std::int64_t m_size;
  std::vector<std::uint64_t> m_inside;  // A bit an element.
  std::set<std::int64_t> m_outside;
  bool m_empty = true;
};

/// One footprint for each array asked about. Throws Error or Cancelled.
std::vector<Footprint> traceFootprints(const Run& run, const FootprintQuery& query, const std::stop_token& stop = {});

/// The first thread to write an element, else the first to read it. Throws Error or Cancelled.
std::optional<ThreadId> findOwner(const Run& run, std::size_t launch, std::size_t array, std::int64_t element,
                                  std::uint64_t sharedBlock, const std::stop_token& stop = {});

}  // namespace gridlens
