#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/advice/causes.hpp"
#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

/// The part of a subscript that is the thread's position on one axis: a variable, else the whole subscript.
std::optional<TokenRange> positionIn(const Inquiry& inquiry, const Subscript& access, int axis) {
  for (const TokenRange part : inquiry.text.feeding(access.index))
    for (std::size_t at = part.begin; at < part.end; ++at)
      if (inquiry.text.isVariable(at) && inquiry.text.isPosition({at, at + 1}, axis)) return TokenRange{at, at + 1};
  return inquiry.text.isPosition(access.index, axis) ? std::optional(access.index) : std::nullopt;
}

/// Whether the test has a say in the access: it is in the same statement, makes threads leave, or is kept for later.
bool governs(const FunctionText& text, const Comparison& test, const Subscript& access) {
  const cuda::Code& code = text.code();
  const std::size_t brace = text.bracesAround({test.sign(), test.sign()}).front();
  const TokenRange statement = text.statementOf(test.sign(), brace);
  const bool isKept = !code.has(statement, "if for while ?");
  return statement.holds(access.name) || code.has(statement, "return continue") || isKept;
}

bool isGuarded(const FunctionText& text, const Subscript& access, int axis) {
  return std::ranges::any_of(text.comparisonsBefore(access.name), [&](const Comparison& test) {
    return text.dependsOnThread(test.whole(), axis) && governs(text, test, access);
  });
}

/// The data that this access should keep to.
Dim3 boundsOf(const Inquiry& inquiry, const Subscript& access) {
  const FunctionText& text = inquiry.text;
  const bool isFlat = !text.dependsOnThread(access.index, 1) && !text.dependsOnThread(access.index, 2) &&
                      text.isPosition(access.index, 0);
  if (!isFlat) return extentOf(inquiry.run, inquiry.launchIndex);
  // The pointer may start within the buffer, and be of another type.
  const auto& arguments = inquiry.launch.arguments;
  const auto pointer = std::ranges::find(arguments, text.code()[access.name], &Argument::name);
  if (pointer == arguments.end() || pointer->type.bytes == 0) return {inquiry.array->elements()};
  const std::int64_t bytes = static_cast<std::int64_t>(inquiry.array->bytes()) - pointer->byteOffset;
  return {static_cast<std::uint64_t>(std::max<std::int64_t>(0, bytes)) / pointer->type.bytes};
}

bool sharesVariable(const FunctionText& text, TokenRange range, const Subscript& access) {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    const bool varies = text.code().isName(at) && text.code()[at - 1] != "." && !text.valueOf({at, at + 1});
    if (varies && text.dependsOn(access.index, text.code()[at])) return true;
  }
  return false;
}

/// `i <= n` and `if (i > n) return`, also the other way round, with the sign that leaves n out.
std::optional<std::string_view> strictSign(const FunctionText& text, const Comparison& test, const Subscript& access) {
  const cuda::Code& code = text.code();
  const std::string_view sign = code[test.sign()];
  const bool onLeft = sharesVariable(text, test.left, access);
  const TokenRange bound = onLeft ? test.right : test.left;
  if ((!onLeft && !sharesVariable(text, test.right, access)) || text.valueOf(bound) == 0) return std::nullopt;
  if (sign == (onLeft ? "<=" : ">=")) return onLeft ? "<" : ">";

  std::size_t next = test.right.end;
  while (next < access.name && !isAmong(code[next], "; return continue break")) ++next;
  const bool leaves = next < access.name && code[next] != ";";
  if (leaves && sign == (onLeft ? ">" : "<")) return onLeft ? ">=" : "<=";
  return std::nullopt;
}

/// `i <= n` before `a[i]`, where a[n] is the one element outside. That needs no trial, so it holds at any size.
bool plainlyAdmitsTheEnd(const Inquiry& inquiry, const Comparison& test, const Subscript& access) {
  const FunctionText& text = inquiry.text;
  const auto& outside = inquiry.finding.elements;
  return inquiry.isOverrun() && outside->count == 1 && text.valueOf(test.right) == outside->lowest &&
         text.code().spell(test.left) == text.code().spell(access.index) && governs(text, test, access);
}

}  // namespace

std::string missingGuard(const Inquiry& inquiry) {
  const Finding& finding = inquiry.finding;
  if (!inquiry.isMisindexing() || !finding.first || finding.elements->lowest < 0) return {};
  const Launch& launch = inquiry.launch;
  const FunctionText& text = inquiry.text;
  const Dim3 reach = Tiling{{}, launch.block, launch.grid}.reach();
  for (const Subscript& access : inquiry.accesses()) {
    const Dim3 bounds = boundsOf(inquiry, access);
    std::string guard;
    std::string excess;
    bool isAtFault = false;
    for (int axis = 0; axis < 3; ++axis) {
      const auto position = positionIn(inquiry, access, axis);
      if (!position || reach[axis] <= bounds[axis] || isGuarded(text, access, axis)) continue;
      const auto isSpare = [&](ThreadId thread) { return text.positionOf(thread, axis) >= bounds[axis]; };
      isAtFault = isAtFault || isSpare(*finding.first) || (finding.other && isSpare(finding.other->thread));
      const std::string name = text.code().spell(*position);
      guard += fmt::format("{}{} < {}", guard.empty() ? "" : " && ", name,
                           text.nameOf(static_cast<std::int64_t>(bounds[axis])));
      excess += fmt::format("{}{} runs to {} where the data ends at {}", excess.empty() ? "" : ", and ", name,
                            reach[axis] - 1, static_cast<std::int64_t>(bounds[axis]) - 1);
    }
    if (isAtFault)
      return fmt::format("Nothing stops the spare threads: {}. Guard the access with if ({}).", excess, guard);
  }
  return {};
}

std::string inclusiveGuard(const Inquiry& inquiry) {
  if (!inquiry.isOverrun() && !(inquiry.isMisindexing() && inquiry.is(FindingKind::Race))) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  const auto hint = [](const std::string& words) {
    return fmt::format("The test lets one too many through, since counting starts at 0. Write {}.", words);
  };
  struct Correction {
    TextEdit edit;
    std::string words;
  };
  std::vector<Correction> corrections;
  for (const Subscript& access : inquiry.accesses()) {
    for (const Comparison& test : text.comparisonsBefore(access.name)) {
      const auto sign = strictSign(text, test, access);
      if (!sign) continue;
      const TextEdit edit = text.replace({test.sign(), test.sign() + 1}, std::string(*sign));
      if (std::ranges::count(corrections, edit, &Correction::edit) != 0) continue;
      corrections.push_back(
          {edit, fmt::format("{} {} {} instead of {} on line {}", code.spell(test.left), *sign, code.spell(test.right),
                             code.spell(test.whole()), text.lineOf(test.sign()))});
      if (plainlyAdmitsTheEnd(inquiry, test, access)) return hint(corrections.back().words);
    }
  }
  TextEdits all;
  std::string allWords;
  for (const auto& [edit, words] : corrections) {
    if (inquiry.trials.withEdits({edit}).mends(inquiry.finding)) return hint(words);
    all.push_back(edit);
    appendListed(allWords, words, ", and ");
  }
  return inquiry.trials.withEdits(all).mends(inquiry.finding) ? hint(allWords) : "";
}

std::string looseGuard(const Inquiry& inquiry) {
  if (!inquiry.isOverrun() || !inquiry.array) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  const std::uint64_t size = inquiry.array->elements();
  for (const Subscript& access : inquiry.accesses()) {
    if (text.valueOf(access.index, inquiry.finding.first) != inquiry.finding.elements->lowest) continue;
    if (inquiry.array->isShared() && inquiry.finding.first->block != 0 && text.isPosition(access.index, 0))
      return fmt::format("Each block has its own {}, but {} counts through the whole grid. Index it by threadIdx.x.",
                         inquiry.array->name, code.spell(access.index));
    for (const Comparison& test : text.comparisonsBefore(access.name)) {
      if (!isAmong(code[test.sign()], "< >=") || !governs(text, test, access) ||
          code.spell(test.left) != code.spell(access.index))
        continue;
      const auto bound = text.valueOf(test.right);
      if (bound && std::cmp_greater(*bound, size) && inquiry.finding.elements->lowest >= 0)
        return fmt::format("The test {} on line {} compares with {}, but the size of {} is {}.",
                           code.spell(test.whole()), text.lineOf(test.sign()), *bound, inquiry.array->name, size);
    }
  }
  return {};
}

std::string missingNeighbour(const Inquiry& inquiry) {
  if (!inquiry.isOverrun() || !inquiry.isMisindexing()) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  const std::int64_t element = inquiry.finding.elements->lowest;
  const auto size = static_cast<std::int64_t>(inquiry.array->elements());
  for (const Subscript& access : inquiry.accesses()) {
    const TokenRange index = access.index;
    const bool isOffset = index.size() == 3 && code[index.begin + 1] == (element < 0 ? "-" : "+") &&
                          code.tokens[index.begin + 2].kind == CppToken::Kind::Number;
    const auto own = text.valueOf({index.begin, index.begin + 1}, inquiry.finding.first);
    if (!isOffset || !own || *own < 0 || *own >= size || !text.dependsOnThread(index, 0) ||
        text.valueOf(index, inquiry.finding.first) != element)
      continue;
    const std::string test = element < 0 ? fmt::format("{} >= {}", code[index.begin], code[index.begin + 2])
                                         : fmt::format("{} < {}", code.spell(index), text.nameOf(size));
    return fmt::format("Element {} has no such neighbour. Use {}[{}] only if {}.", *own, code[access.name],
                       code.spell(index), test);
  }
  return {};
}

}  // namespace gridlens::advice
