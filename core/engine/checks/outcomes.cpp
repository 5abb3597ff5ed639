#include "core/engine/checks/outcomes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/words.hpp"
#include "core/engine/checks/wording.hpp"

namespace gridlens {
namespace {

template <class IsFaulty>
ElementRange faultyElements(std::uint64_t elements, IsFaulty isFaulty) {
  ElementRange range;
  for (std::uint64_t element = 0; element < elements; ++element) {
    if (!isFaulty(element)) continue;
    if (range.count++ == 0) range.lowest = static_cast<std::int64_t>(element);
    range.highest = static_cast<std::int64_t>(element);
  }
  const auto span = static_cast<std::uint64_t>(range.highest - range.lowest) + 1;
  if (range.count == 0 || range.count == span) return range;
  std::vector<bool> members(span);
  for (std::uint64_t index = 0; index < span; ++index) members[index] = isFaulty(range.lowest + index);
  range.members = std::make_shared<const std::vector<bool>>(std::move(members));
  return range;
}

template <class T>
ElementRange wrongElements(const T* got, const T* expected, const std::uint8_t* written, std::uint64_t elements) {
  double tolerance = 0;
  if constexpr (std::is_floating_point_v<T>) {
    for (std::uint64_t element = 0; element < elements; ++element)
      if (std::isfinite(expected[element])) tolerance = std::max<double>(tolerance, std::abs(expected[element]));
    tolerance *= sizeof(T) == sizeof(float) ? 1e-5 : 1e-12;
  }
  return faultyElements(elements, [&](std::uint64_t element) {
    const T a = got[element];
    const T b = expected[element];
    if (a == b || (written && !written[element])) return false;
    if constexpr (std::is_floating_point_v<T>)
      return !(std::isnan(a) && std::isnan(b)) && !(std::abs(static_cast<double>(a) - b) <= tolerance);
    return true;
  });
}

}  // namespace

std::vector<Finding> checkOutcomes(const Run& run) {
  std::vector<Finding> findings;
  for (std::size_t number = 0; number < run.arrays.size(); ++number) {
    const Array& array = run.plan->arrays[number];
    const ArrayState& state = run.arrays[number];
    const std::uint64_t elements = array.elements();
    if (!state.contents || elements == 0) continue;
    const auto report = [&](FindingKind kind, const ElementRange& range, std::string message) {
      findings.push_back(
          {.kind = kind, .array = number, .buffer = array.name, .elements = range, .message = std::move(message)});
    };

    const auto* written = state.written ? state.written->as<std::uint8_t>() : nullptr;
    if (written && std::memchr(written, 0, elements)) {
      const ElementRange range = faultyElements(elements, [&](std::uint64_t element) { return !written[element]; });
      report(FindingKind::Unwritten, range,
             fmt::format("no thread wrote {} of the {} of {}: {}", range.count, counted(elements, "element"),
                         array.name, rangeText(array, range)));
    }

    if (!array.expected || std::memcmp(state.contents->data(), array.expected->data(), array.bytes()) == 0) continue;
    const ElementRange range = visitScalar(array.type.scalar, [&]<class T>(T) {
      return wrongElements(state.contents->as<T>(), array.expected->as<T>(), written, elements);
    });
    if (range.count == 0) continue;
    const std::uint64_t offset = range.lowest * array.type.bytes;
    std::string message = fmt::format("{} is {}, but {} was expected", array.subscript(range.lowest),
                                      valueText(array.type, state.contents->data() + offset),
                                      valueText(array.type, array.expected->data() + offset));
    if (range.count > 1)
      message += fmt::format("; {} of {} elements are wrong: {}", range.count, elements, rangeText(array, range));
    report(FindingKind::WrongResult, range, std::move(message));
  }
  return findings;
}

}  // namespace gridlens
