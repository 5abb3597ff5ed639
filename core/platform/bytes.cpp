#include "core/platform/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <new>
#include <vector>

namespace gridlens {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kAlignment = 64;

bool isLarge(std::size_t size) { return size >= kHugePage / 2; }
std::size_t wholePages(std::size_t size) { return (size + kHugePage - 1) & ~(kHugePage - 1); }

// The kernel gives huge pages only to aligned ranges, so map one more and trim both ends.
std::byte* mapAligned(std::size_t size) {
  void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = wholePages(address) - address;
  std::byte* data = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(data + size, kHugePage - lead);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}

/// The large blocks that were given back while a Bytes::Recycling lived.
class Spares {
 public:
  /// Never destroyed, since other threads may give blocks back at exit.
  static Spares& all() {
    static auto* const spares = new Spares();
    return *spares;
  }

  void addUsers(int count) {
    const std::scoped_lock lock(m_mutex);
    m_users += count;
    if (m_users == 0) keepAtMost(0, 0);
  }

  void giveBack(std::span<std::byte> block) {
    const std::scoped_lock lock(m_mutex);
    m_blocks.push_back(block);
    keepAtMost(m_users == 0 ? 0 : kMostBlocks, ~std::size_t{0});
  }

  /// Null if there is none of that size.
  std::byte* take(std::size_t size) {
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find(m_blocks.rbegin(), m_blocks.rend(), size, &std::span<std::byte>::size);
    if (found == m_blocks.rend()) {
      keepAtMost(kMostBlocks, kBytesBesideNewBlocks);
      return nullptr;
    }
    std::byte* data = found->data();
    m_blocks.erase(std::next(found).base());
    return data;
  }

 private:
  static constexpr std::size_t kMostBlocks = 64;
  static constexpr std::size_t kBytesBesideNewBlocks = 256 << 20;

  void keepAtMost(std::size_t blocks, std::size_t bytes) {
    std::size_t kept = 0;
    for (const auto& block : m_blocks) kept += block.size();
    for (; m_blocks.size() > blocks || kept > bytes; m_blocks.erase(m_blocks.begin())) {
      kept -= m_blocks.front().size();
      munmap(m_blocks.front().data(), m_blocks.front().size());
    }
  }

  std::mutex m_mutex;
  std::vector<std::span<std::byte>> m_blocks;  // Oldest first.
  int m_users = 0;
};

std::byte* allocate(std::size_t size, bool isZeroed) {
  if (isLarge(size)) {
    std::byte* spare = Spares::all().take(isZeroed ? 0 : wholePages(size));
    return spare ? spare : mapAligned(wholePages(size));
  }
  // Asking the allocator for the alignment takes several times as long.
  auto* block = static_cast<std::byte*>(::operator new(size + kAlignment));
  const std::size_t lead = kAlignment - reinterpret_cast<std::uintptr_t>(block) % kAlignment;
  block[lead - 1] = static_cast<std::byte>(lead);
  if (isZeroed) std::fill_n(block + lead, size, std::byte{});
  return block + lead;
}

}  // namespace

Bytes::Recycling::Recycling() { Spares::all().addUsers(1); }

Bytes::Recycling::~Recycling() { Spares::all().addUsers(-1); }

Bytes::Bytes(std::size_t size) : m_data(allocate(size, true), Release{size}) {}

Bytes::Bytes(std::span<const std::byte> contents) : Bytes(unset(contents.size())) {
  std::copy_n(contents.data(), contents.size(), data());
}

Bytes Bytes::unset(std::size_t size) {
  Bytes bytes;
  bytes.m_data = Block(allocate(size, false), Release{size});
  return bytes;
}

void Bytes::Release::operator()(std::byte* data) const {
  if (isLarge(size))
    Spares::all().giveBack({data, wholePages(size)});
  else
    ::operator delete(data - std::to_integer<std::size_t>(data[-1]));
}

}  // namespace gridlens
