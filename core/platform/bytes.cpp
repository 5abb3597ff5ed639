#include "core/platform/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace gridlens {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::align_val_t kAlignment{64};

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

std::byte* allocateZeroed(std::size_t size) {
  if (isLarge(size)) return mapAligned(wholePages(size));
  auto* data = static_cast<std::byte*>(::operator new(size, kAlignment));
  std::fill_n(data, size, std::byte{});
  return data;
}

}  // namespace

Bytes::Bytes(std::size_t size) : m_data(allocateZeroed(size), Release{size}) {}

Bytes::Bytes(std::span<const std::byte> contents) : Bytes(contents.size()) { std::ranges::copy(contents, data()); }

void Bytes::Release::operator()(std::byte* data) const {
  if (isLarge(size))
    munmap(data, wholePages(size));
  else
    ::operator delete(data, kAlignment);
}

}  // namespace gridlens
