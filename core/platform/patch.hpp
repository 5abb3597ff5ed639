#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "core/platform/bytes.hpp"

namespace gridlens {

/// Some pages that differ from bytes which stay as they are. It costs what it changes, whatever their size.
class Patch {
 public:
  static constexpr std::size_t kPageBytes = 4096;

  explicit Patch(SharedBytes base) : m_base(std::move(base)) {}

  /// Bytes to be changed, which lie within one page. They start as the base's.
  std::byte* edit(std::size_t offset);

 private:
  friend Bytes;
  friend class Revisions;

  SharedBytes m_base;
  std::map<std::size_t, std::vector<std::byte>> m_pages;  // By offset.
};

struct Bytes::Pending {
  Patch patch;
  Bytes whole;
  std::atomic<bool> isAssembled = false;
};

/// Bytes that change a little at a time, while others hold their earlier states. The present state has the memory, and
/// each earlier one becomes a patch on its successor. No other thread may use any of them while this changes them.
class Revisions {
 public:
  struct Span {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  /// The parts of `next` that may differ from `last`, by offset.
  static std::map<std::size_t, std::span<const std::byte>> partsAfter(const SharedBytes& last, const Bytes& next);

  const SharedBytes& current() const { return m_current; }
  /// Gives the parts that may differ from the state before.
  std::vector<Span> adopt(SharedBytes next);
  /// Bytes to be filled at once.
  std::span<std::byte> overwrite(std::size_t offset, std::size_t bytes);

 private:
  static bool isPatch(const Bytes& bytes) { return bytes.m_patch && !bytes.m_patch->isAssembled; }
  void mergeForgotten();

  SharedBytes m_current;
  std::vector<std::weak_ptr<const Bytes>> m_past;  // Oldest first.
  std::size_t m_pastAfterMerging = 0;
};

}  // namespace gridlens
