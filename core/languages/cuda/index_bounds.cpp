#include "core/languages/cuda/index_bounds.hpp"

#include <algorithm>

namespace gridlens::cuda {
namespace {

bool isVariable(const Code& code, std::size_t at) { return code.isName(at) && !isAmong(code[at - 1], ". ->"); }

/// The one name that `variable < name` and `variable >= name` compare it with.
std::string boundOf(const Code& code, TokenRange body, std::string_view variable) {
  std::string bound;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    if (code[at] != variable || !isAmong(code[at - 1], "( ; && ||") || !isAmong(code[at + 1], "< >=") ||
        !code.isName(at + 2) || !isAmong(code[at + 3], ") ; && ||"))
      continue;
    if (!bound.empty() && bound != code[at + 2]) return {};
    bound = code[at + 2];
  }
  return bound;
}

/// What is assigned to the variable at `name`.
TokenRange valueAt(const Code& code, std::size_t name) {
  std::size_t end = name + 2;
  while (end < code.size() && !isAmong(code[end], "; ,")) end = code.after(end);
  return {name + 2, end};
}

std::vector<std::string> shapeOf(const Code& code, TokenRange body, TokenRange index) {
  const std::size_t at = index.begin;
  if (index.size() == 1) {
    if (std::string bound = boundOf(code, body, code[at]); !bound.empty()) return {std::move(bound)};
    for (std::size_t name = at; name-- > body.begin;) {
      if (code[name] != code[at] || code[name + 1] != "=") continue;
      const TokenRange value = valueAt(code, name);
      return value.size() == 1 ? std::vector<std::string>() : shapeOf(code, body, value);
    }
  }
  const bool productIsFirst = code[at + 1] == "*" && code[at + 3] == "+";
  if (index.size() != 5 || !(productIsFirst || (code[at + 1] == "+" && code[at + 3] == "*"))) return {};
  const std::size_t product = productIsFirst ? at : at + 2;
  // Another pitch than the column's bound is padding or a mistake, and a shape made from it would hide the mistake.
  const std::string columns = boundOf(code, body, code[productIsFirst ? at + 4 : at]);
  for (const std::size_t pitch : {product, product + 2}) {
    std::string rows = boundOf(code, body, code[pitch == product ? product + 2 : product]);
    if (code[pitch] == columns && !rows.empty()) return {std::move(rows), columns};
  }
  return {};
}

}  // namespace

std::vector<std::string> IndexBounds::ofThreads(int axes) const {
  const Code& text = *code;
  std::vector<std::string> bounds(axes);
  for (std::size_t name = body.begin; name < body.end; ++name) {
    if (!isVariable(text, name) || text[name + 1] != "=") continue;
    const TokenRange value = valueAt(text, name);
    if (!text.has(value, "blockIdx") || !text.has(value, "threadIdx") || !text.has(value, "blockDim")) continue;
    constexpr std::size_t kTokensOfPosition = 13;  // With one pair of parentheses.
    for (int axis = 0; axis < axes && value.size() <= kTokensOfPosition; ++axis)
      if (bounds[axis].empty() && text.has(value, std::string(1, "xyz"[axis])))
        bounds[axis] = boundOf(text, body, text[name]);
  }
  return std::ranges::count(bounds, "") == 0 ? bounds : std::vector<std::string>();
}

std::vector<std::string> IndexBounds::ofArray(std::string_view pointer) const {
  const Code& text = *code;
  std::vector<std::string> shape;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    if (text[at] != pointer || !isVariable(text, at)) continue;
    if (text[at + 1] != "[") return {};
    const std::vector<std::string> here = shapeOf(text, body, text.inside(at + 1));
    if (here.empty() || (!shape.empty() && here != shape)) return {};
    shape = here;
  }
  return shape;
}

bool IndexBounds::holdsOffsets(std::string_view pointer) const {
  const Code& text = *code;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    if (text[at] != pointer || text[at + 1] != "[" || text[at + 3] != "+" || text[at + 4] != "1" ||
        !isAmong(text[at + 6], "; ,"))
      continue;
    if (text[at - 1] == "<" && text[at - 3] == ";") return true;
    for (std::size_t later = at; text[at - 1] == "=" && later < body.end; ++later)
      if (text[later] == text[at - 2] && text[later - 1] == "<" && text[later - 3] == ";") return true;
  }
  return false;
}

}  // namespace gridlens::cuda
