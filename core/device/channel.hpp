#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/device/request.hpp"
#include "core/model/resumption.hpp"

namespace gridlens::hosted {

/// The child died while its memory was being read or written, which is how it reports a bad address.
struct HostMemoryLost : std::exception {};

/// Our end of the conversation that core/languages/host.hpp describes.
class Channel {
 public:
  /// `peer` is a Process, or has the same three functions for its channel. It must outlive this.
  template <class Peer>
  explicit Channel(Peer* peer)
      : m_send(std::bind_front(&Peer::send, peer)),
        m_receive(std::bind_front(&Peer::receive, peer)),
        m_receiveLine(std::bind_front(&Peer::receiveLine, peer)) {}

  /// Nothing once the child has ended.
  std::optional<Request> next();
  void answer(std::uint64_t value, std::string_view text);
  void answer(const CallFailed& failure);
  void refuse(std::string_view reason) { announce("refused", 0, reason.size(), reason); }

  // All three throw HostMemoryLost.
  void fetch(std::uint64_t address, std::span<std::byte> into);
  void store(std::uint64_t address, std::span<const std::byte> bytes);
  /// Writes only the bytes that differ, so that another thread may use those between them.
  void change(std::uint64_t address, std::span<const std::byte> before, std::span<const std::byte> after);

  enum class Guard { Open, Freeze, Hide };  // What the host may do without asking: anything, read, nothing.
  void guard(AddressRange pages, Guard guard);

 private:
  bool announce(std::string_view word, std::uint64_t number, std::size_t bytes, std::string_view text = {});

  std::function<bool(std::span<const std::byte>)> m_send;
  std::function<bool(std::span<std::byte>)> m_receive;
  std::function<std::optional<std::string>()> m_receiveLine;
};

}  // namespace gridlens::hosted
