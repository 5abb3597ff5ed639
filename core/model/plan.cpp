#include "core/model/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/base/text_edit.hpp"

namespace gridlens {
namespace {

std::int64_t lowerBound(const Array& array, std::size_t writtenAxis) {
  return writtenAxis < array.lowerBounds.size() ? array.lowerBounds[writtenAxis] : 0;
}

std::string withAxes(const Array& array, const std::vector<std::string>& axes) {
  if (axes.empty()) return array.name;
  const SubscriptStyle style = vocabularyOf(array.language).subscripts;
  std::string list = axes.front();
  for (std::size_t axis = 1; axis < axes.size(); ++axis)
    list += (style == SubscriptStyle::C ? "][" : ", ") + axes[axis];
  return array.name + (style == SubscriptStyle::Fortran ? "(" + list + ")" : "[" + list + "]");
}

}  // namespace

std::optional<double> Argument::wholeValue() const {
  if (array || type.scalar == Scalar::Other || type.isFloating()) return std::nullopt;
  return valueAt(type, bytes.data());
}

std::uint64_t Array::elements() const {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies<>());
}

std::vector<std::uint64_t> Array::writtenShape() const {
  return columnMajor ? std::vector(shape.rbegin(), shape.rend()) : shape;
}

std::string Array::declaration() const {
  std::vector<std::string> axes;
  for (const std::uint64_t length : writtenShape()) {
    const std::int64_t lower = lowerBound(*this, axes.size());
    const bool isUsual = lower == (vocabularyOf(language).subscripts == SubscriptStyle::Fortran ? 1 : 0);
    axes.push_back(isUsual ? std::to_string(length)
                           : fmt::format("{}:{}", lower, static_cast<std::int64_t>(lower + length - 1)));
  }
  return withAxes(*this, axes);
}

std::string Array::subscript(std::int64_t element) const {
  if (shape.empty() && element == 0) return name;
  std::vector<std::int64_t> subscripts(std::max<std::size_t>(shape.size(), 1));
  if (element >= 0 && elements() > 0) {
    for (std::size_t axis = shape.size(); axis > 1; --axis) {
      const auto size = static_cast<std::int64_t>(shape[axis - 1]);
      subscripts[axis - 1] = element % size;
      element /= size;
    }
    subscripts.front() = element;
  } else {
    subscripts.back() = element;  // Just before the start reads best as the first row's column -1.
  }
  if (columnMajor) std::ranges::reverse(subscripts);
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) subscripts[axis] += lowerBound(*this, axis);
  return spell(subscripts);
}

std::string Array::spell(std::span<const std::int64_t> subscripts) const {
  std::vector<std::string> axes;
  for (const std::int64_t subscript : subscripts) axes.push_back(std::to_string(subscript));
  return withAxes(*this, axes);
}

std::int64_t Array::elementAt(std::span<const std::int64_t> subscripts) const {
  std::uint64_t flat = 0;  // Unsigned, so that absurd subscripts wrap.
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t written = columnMajor ? shape.size() - 1 - axis : axis;
    flat = flat * shape[axis] + subscripts[written] - lowerBound(*this, written);
  }
  return static_cast<std::int64_t>(flat);
}

void LaunchPlan::setLanguage(Language spoken) {
  language = spoken;
  for (Array& array : arrays) array.language = spoken;
  for (Launch& launch : launches) launch.language = spoken;
}

std::optional<std::size_t> LaunchPlan::findArray(std::string_view name) const {
  for (std::size_t index = 0; index < arrays.size(); ++index)
    if (arrays[index].name == name) return index;
  return std::nullopt;
}

std::optional<Waiver> waiverNamed(std::string_view text) {
  const std::size_t space = std::min(text.find(' '), text.size());
  const auto kind = findingKindNamed(text.substr(0, space));
  if (!kind) return std::nullopt;
  return Waiver{*kind, std::string(trimmed(text.substr(space)))};
}

}  // namespace gridlens
