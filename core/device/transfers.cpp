#include "core/device/transfers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/words.hpp"

namespace gridlens::hosted {
namespace {

constexpr std::uint64_t kPieceBytes = 16 << 20;
constexpr std::uint64_t kNullPage = 4096;
constexpr std::uint64_t kAbsurdBytes = std::uint64_t{1} << 62;
constexpr std::array kDirections{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                 "cudaMemcpyDeviceToDevice"};

/// The source or the destination of a transfer.
struct Side {
  AccessKind access;
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  Allocation* allocation = nullptr;  // Null for the host's ordinary memory.

  bool isInHost() const { return !allocation || allocation->isInHost(); }
  std::uint64_t offsetOf(std::uint64_t row) const { return address + row * pitch - allocation->address; }
  const char* role() const { return access == AccessKind::Read ? "source" : "destination"; }
};

/// Rows of equal length. Most transfers have one.
class Transfer {
 public:
  Transfer(const Call& call, const char* noun)
      : m_call(call), m_noun(noun), m_bytes(call.request.number("bytes")), m_rows(call.request.number("rows", 1)) {}

  void copy() {
    if (m_bytes == 0 || m_rows == 0) return;
    const Side to = sideOf(AccessKind::Write, "to", "toPitch");
    const Side from = sideOf(AccessKind::Read, "from", "fromPitch");
    checkDirection(to, from);
    checkSize(to);
    checkSize(from);
    const int line = !from.isInHost() && from.allocation->written() && to.isInHost() ? m_call.line() : 0;
    for (std::uint64_t row = 0; row < m_rows; ++row) {
      if (!from.isInHost() && to.isInHost() && !m_call.request.flag("quiet"))
        m_call.record.noteCopyToHost(*from.allocation, from.offsetOf(row), m_bytes, line);
      copyRow(to, from, row);
    }
  }

  void set() {
    if (m_bytes == 0 || m_rows == 0) return;
    const Side to = sideOf(AccessKind::Write, "to", "toPitch");
    if (!to.allocation) failPointer(to, "the fill's destination is a host pointer, not device memory");
    checkSize(to);
    const auto value = static_cast<std::byte>(m_call.request.number("value"));
    for (std::uint64_t row = 0; row < m_rows; ++row) {
      if (to.isInHost())
        m_call.channel.store(to.address + row * to.pitch, std::vector(m_bytes, value));
      else
        std::ranges::fill(to.allocation->overwrite(to.offsetOf(row), m_bytes), value);
    }
  }

 private:
  [[noreturn]] void failPointer(const Side& side, std::string message, std::string hint = {}) const {
    m_call.fail({.kind = FindingKind::InvalidPointer,
                 .access = side.access,
                 .message = std::move(message),
                 .hint = std::move(hint)});
  }

  Side sideOf(AccessKind access, const char* field, const char* pitch) const {
    Side side{access, m_call.request.number(field), m_call.request.number(pitch, m_bytes)};
    side.allocation = m_call.memory.find(side.address);
    if (side.address < kNullPage) failPointer(side, fmt::format("the {}'s {} is a null pointer", m_noun, side.role()));
    if (m_call.memory.findFreed(side.address))
      failPointer(side, fmt::format("the {}'s {} is a pointer that was freed", m_noun, side.role()));
    if (side.pitch < m_bytes)
      m_call.fail({.kind = FindingKind::OutOfBounds,
                   .access = access,
                   .message = fmt::format("the {}'s rows have {} bytes, which is more than its {}'s pitch of {}",
                                          m_noun, m_bytes, side.role(), side.pitch),
                   .hint = "Widths and pitches both count bytes."},
                  ErrorCode::InvalidPitch);
    return side;
  }

  /// Pinned and managed memory serve as either.
  void checkDirection(const Side& to, const Side& from) const {
    const std::uint64_t kind = m_call.request.number("kind", kDirections.size());
    if (kind >= kDirections.size()) return;
    const auto fits = [](const Side& side, bool onDevice) {
      return onDevice ? side.allocation != nullptr : side.isInHost();
    };
    const bool toFits = fits(to, (kind & 1) != 0);
    if (toFits && fits(from, (kind & 2) != 0)) return;
    const Side& wrong = toFits ? from : to;
    const char* actual = kDirections.at((to.isInHost() ? 0 : 1) + (from.isInHost() ? 0 : 2));
    failPointer(wrong,
                fmt::format("the copy's direction is {}, but its {} is {} pointer", kDirections.at(kind), wrong.role(),
                            wrong.isInHost() ? "a host" : "a device"),
                fmt::format("The destination comes first, then the source. These two make a {}.", actual));
  }

  void checkSize(const Side& side) const {
    if (!side.allocation) return;
    const Allocation& allocation = *side.allocation;
    const auto begin = static_cast<std::int64_t>(side.offsetOf(0));
    const auto bytes =
        static_cast<std::int64_t>(std::min(Count{m_rows - 1} * side.pitch + m_bytes, Count{kAbsurdBytes}));
    const auto length = static_cast<std::int64_t>(allocation.bytes);
    if (begin >= 0 && begin + bytes <= length) return;
    const Array& array = allocation.array;
    const std::int64_t size = array.type.bytes;
    const std::int64_t lowest = begin < 0 ? (begin - size + 1) / size : std::max(begin, length) / size;
    const std::int64_t highest =
        begin < 0 ? std::min<std::int64_t>(-1, (begin + bytes) / size - 1) : (begin + bytes - 1) / size;
    Finding finding{.kind = FindingKind::OutOfBounds, .access = side.access, .buffer = array.name};
    if (allocation.isTyped) finding.elements = {static_cast<std::uint64_t>(highest - lowest + 1), lowest, highest};
    finding.message = fmt::format(
        "the {} {} {}{}, but {} has {}; it fails with cudaErrorInvalidValue", m_noun,
        side.access == AccessKind::Read ? "reads" : "writes", counted(m_rows == 1 ? m_bytes : bytes, "byte"),
        begin == 0 ? "" : fmt::format(" from offset {}", begin),
        allocation.naming == Allocation::Naming::None ? "the allocation" : array.name, counted(length, "byte"));
    if (const std::int64_t factor = length > 0 && bytes % length == 0 ? bytes / length : 0; factor == 4 || factor == 8)
      finding.hint =
          fmt::format("That is {} times as many. Sizes count bytes, so the allocation and the {} each need one sizeof.",
                      factor, m_noun);
    m_call.fail(std::move(finding));
  }

  void copyRow(const Side& to, const Side& from, std::uint64_t row) const {
    Channel& channel = m_call.channel;
    const std::uint64_t target = to.address + row * to.pitch;
    const std::uint64_t origin = from.address + row * from.pitch;
    if (from.isInHost() && to.isInHost()) {
      std::vector<std::byte> piece;
      for (std::uint64_t done = 0; done < m_bytes; done += piece.size()) {
        piece.resize(std::min(kPieceBytes, m_bytes - done));
        channel.fetch(origin + done, piece);
        channel.store(target + done, piece);
      }
    } else if (from.isInHost()) {
      channel.fetch(origin, to.allocation->overwrite(to.offsetOf(row), m_bytes));
    } else {
      const SharedBytes contents = from.allocation->contents();
      const auto bytes = contents->span().subspan(from.offsetOf(row), m_bytes);
      if (to.isInHost()) {
        channel.store(target, bytes);
        return;
      }
      const std::byte* written = from.allocation->written();
      std::ranges::copy(
          bytes, to.allocation->overwrite(to.offsetOf(row), m_bytes, written ? written + from.offsetOf(row) : nullptr)
                     .begin());
    }
  }

  const Call& m_call;
  const char* m_noun;
  std::uint64_t m_bytes;
  std::uint64_t m_rows;
};

}  // namespace

void Call::fail(Finding finding, ErrorCode code) const {
  const std::string reason = finding.message;
  finding.line = line();
  record.addFinding(std::move(finding));
  throw CallFailed(code, reason);
}

void copyMemory(const Call& call) { Transfer(call, "copy").copy(); }

void setMemory(const Call& call) { Transfer(call, "fill").set(); }

void freeMemory(const Call& call) {
  const std::uint64_t address = call.request.number("address");
  const bool asPinned = call.request.flag("pinned");
  const Allocation* allocation = call.memory.find(address);
  const char* problem = nullptr;
  if (!allocation)
    problem =
        call.memory.findFreed(address) ? "a pointer that was already freed" : "a pointer that CUDA did not allocate";
  else if (allocation->array.kind != ArrayKind::Buffer)
    problem = "a variable";
  else if (allocation->address != address)
    problem = "a pointer that is not the start of its allocation";
  else if (asPinned != (allocation->kind == Allocation::Kind::Pinned))
    problem = asPinned ? "device memory as if it were pinned; use cudaFree" : "pinned memory; use cudaFreeHost";
  if (problem) call.fail({.kind = FindingKind::InvalidPointer, .message = fmt::format("the host frees {}", problem)});
  call.record.retire(*allocation);
  call.memory.remove(*allocation);
}

}  // namespace gridlens::hosted
