#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace gridlens {

/// Zeroed memory, aligned to 64 bytes. Large blocks cost nothing until touched, and then come in huge pages.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::size_t size);
  explicit Bytes(std::span<const std::byte> contents);

  std::size_t size() const { return m_data ? m_data.get_deleter().size : 0; }
  std::byte* data() { return m_data.get(); }
  const std::byte* data() const { return m_data.get(); }
  std::span<const std::byte> span() const { return {data(), size()}; }

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(data());
  }
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(data());
  }

 private:
  struct Release {
    std::size_t size;
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Release> m_data;
};

using SharedBytes = std::shared_ptr<const Bytes>;

}  // namespace gridlens
