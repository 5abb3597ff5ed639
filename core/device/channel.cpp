#include "core/device/channel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace gridlens::hosted {

std::optional<Request> Channel::next() {
  const std::optional<std::string> line = m_receiveLine();
  return line ? std::optional(Request(*line)) : std::nullopt;
}

bool Channel::announce(std::string_view word, std::uint64_t number, std::size_t bytes, std::string_view text) {
  const std::string message = fmt::format("{} {} {}\n{}", word, number, bytes, text);
  return m_send(std::as_bytes(std::span(message)));
}

void Channel::answer(std::uint64_t value, std::string_view text) { announce("ok", value, text.size(), text); }

void Channel::answer(const CallFailed& failure) {
  announce("error", static_cast<std::uint64_t>(failure.code), std::strlen(failure.what()), failure.what());
}

void Channel::fetch(std::uint64_t address, std::span<std::byte> into) {
  if (!into.empty() && !(announce("fetch", address, into.size()) && m_receive(into))) throw HostMemoryLost();
}

void Channel::store(std::uint64_t address, std::span<const std::byte> bytes) {
  if (!bytes.empty() && !(announce("store", address, bytes.size()) && m_send(bytes))) throw HostMemoryLost();
}

void Channel::change(std::uint64_t address, std::span<const std::byte> before, std::span<const std::byte> after) {
  std::vector<std::byte> flips(after.size());
  std::ranges::transform(before, after, flips.begin(), std::bit_xor());
  if (!(announce("flip", address, flips.size()) && m_send(flips))) throw HostMemoryLost();
}

void Channel::guard(AddressRange pages, Guard guard) {
  static constexpr std::array kWords{"open", "freeze", "hide"};
  announce(kWords.at(static_cast<std::size_t>(guard)), pages.begin, pages.end - pages.begin);
}

}  // namespace gridlens::hosted
