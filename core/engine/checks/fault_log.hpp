#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "core/engine/checks/element_set.hpp"
#include "core/model/finding.hpp"

namespace gridlens {

/// What tells one finding of a launch from another.
struct FaultSite {
  int line = 0;
  FindingKind kind = FindingKind::OutOfBounds;
  std::optional<std::size_t> array;  // As in WarpAccess.
  std::optional<AccessKind> access;

  auto operator<=>(const FaultSite&) const = default;
};

/// One thread's part in a fault.
struct Fault {
  ThreadId thread;
  std::optional<std::int64_t> element;
  std::optional<OtherSide> other;
  Severity severity = Severity::Error;
  std::string detail;           // What only the executor knows, for the message.
  std::string_view hint;        // A literal.
  std::uint64_t rowLength = 0;  // These two as in Finding.
  std::int64_t column = 0;
};

/// Folds the faults of a launch into one finding for each site, whatever the order in which they arrive.
class FaultLog {
 public:
  class Entry {
   public:
    void add(const Fault& fault);
    /// Further elements at which it happens. They make no finding until a fault is added too.
    ElementSet& elements() { return m_elements; }

   private:
    friend FaultLog;
    void offer(const Fault& fault);

    ElementSet m_elements;
    std::optional<Fault> m_first;
  };

  /// For many faults at one site.
  Entry& at(const FaultSite& site) { return m_entries[site]; }
  void add(const FaultSite& site, const Fault& fault) { at(site).add(fault); }
  void merge(const FaultLog& other);
  /// False once elements were too scattered to count, when the count depends on their order.
  bool isExact() const;

  /// Each finding's `message` holds its first fault's detail, and its `array` is the site's: see `putIntoWords`.
  std::vector<Finding> findings() const;

 private:
  std::map<FaultSite, Entry> m_entries;
};

}  // namespace gridlens
