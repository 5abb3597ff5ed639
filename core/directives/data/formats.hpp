#pragma once

#include <charconv>
#include <optional>
#include <stop_token>
#include <string_view>

#include "core/directives/numbers.hpp"
#include "core/model/plan.hpp"

// The readers behind loadDataFile. Each takes a file's bytes, and throws Cancelled or an Error that names no file.

namespace gridlens::data {

using Shape = std::vector<std::uint64_t>;

struct Destination {
  const Array& array;
  std::byte* elements;
  const std::stop_token& stop;

  void put(std::uint64_t index, const Value& value, int line = 0) const;
  /// Data may be flattened or folded, but [3][2] for [2][3] is a mistake.
  void requireShape(const Shape& shape, std::string_view advice = {}) const;
};

void loadNpy(std::string_view bytes, const Destination& to);
void loadTable(std::string_view bytes, const Destination& to);
void loadPng(std::string_view bytes, const Destination& to);

/// "[2][3]"
std::string shapeText(const Shape& shape);

template <class T>
std::optional<T> numberIn(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace gridlens::data
