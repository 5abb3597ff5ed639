#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/advice/causes.hpp"
#include "core/base/notation.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

constexpr std::int64_t kWrap = std::int64_t{1} << 32;

void addOnce(TextEdits& edits, TextEdit edit) {
  if (std::ranges::count(edits, edit.span, &TextEdit::span) == 0) edits.push_back(std::move(edit));
}

/// The length of a row, if `pitch` is something else. A flat buffer has rows only if two parameters multiply to its
/// size.
std::optional<std::int64_t> betterPitch(const FunctionText& text, const Array& array, std::size_t pitch) {
  const auto value = text.valueOf({pitch, pitch + 1});
  if (!value || *value <= 0) return std::nullopt;
  const bool isParameter = text.parameters().contains(text.code()[pitch]);
  if (array.shape.size() == 2) {
    const auto columns = static_cast<std::int64_t>(array.shape[1]);
    const bool isSuspect = isParameter || std::cmp_equal(*value, array.shape[0]);
    return isSuspect && *value != columns ? std::optional(columns) : std::nullopt;
  }
  const auto size = static_cast<std::int64_t>(array.elements());
  if (array.shape.size() != 1 || !isParameter || size % *value != 0) return std::nullopt;
  for (const auto& [name, other] : text.parameters())
    if (other == size / *value && other != *value) return other;
  return std::nullopt;
}

/// The constant factors of `row * pitch` and `pitch * row` that go into a subscript.
std::vector<std::size_t> pitchesOf(const FunctionText& text, const Subscript& access) {
  const cuda::Code& code = text.code();
  std::vector<std::size_t> pitches;
  for (const TokenRange part : text.feeding(access.index)) {
    if (!code.has(part, "+") || code.has(part, "blockIdx")) continue;
    for (std::size_t at = part.begin; at < part.end; ++at) {
      if (!text.isProduct(at)) continue;
      const bool leftIsFixed = text.valueOf({at - 1, at}).has_value();
      if (leftIsFixed != text.valueOf({at + 1, at + 2}).has_value()) pitches.push_back(leftIsFixed ? at - 1 : at + 1);
    }
  }
  return pitches;
}

/// The one variable of a range that follows the thread along this axis and not the other.
std::optional<std::size_t> axisVariable(const FunctionText& text, TokenRange range, int axis) {
  std::vector<std::size_t> found;
  for (std::size_t at = range.begin; at < range.end; ++at)
    if (text.isVariable(at) && text.dependsOnThread({at, at + 1}, axis) &&
        !text.dependsOnThread({at, at + 1}, 1 - axis))
      found.push_back(at);
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

/// Does a subscript's arithmetic in 64 bits. Returns no edits if it has no product.
TextEdits widened(const FunctionText& text, const Subscript& access, int& productLine) {
  const cuda::Code& code = text.code();
  TextEdits edits;
  productLine = 0;
  for (const TokenRange part : text.feeding(access.index)) {
    for (std::size_t at = part.begin; at < part.end; ++at) {
      if (!text.isProduct(at)) continue;
      addOnce(edits, text.replace({at, at + 1}, "* 1LL *"));
      if (productLine == 0) productLine = text.lineOf(at);
    }
    if (code[part.begin - 1] != "=") continue;
    const std::size_t name = part.begin - 2;
    std::size_t type = name;
    while (isAmong(code[type - 1], "int unsigned int32_t uint32_t uint")) --type;
    if (type < name) addOnce(edits, text.replace({type, name}, "long long"));
  }
  return productLine == 0 ? TextEdits{} : edits;
}

/// `blockIdx.x * gridDim.x + threadIdx.x` and the like: the axis that most of its three built-ins name.
std::optional<std::string_view> axisOfPosition(const cuda::Code& code, TokenRange range) {
  constexpr std::size_t kTokens = 11;
  if (range.size() != kTokens || !code.has(range, "threadIdx") || !code.has(range, "blockIdx blockDim"))
    return std::nullopt;
  for (std::size_t at = range.begin; at < range.end; at += 4)
    if (!isAmong(code[at], "threadIdx blockIdx blockDim gridDim")) return std::nullopt;
  return code[range.begin + 2] == code[range.begin + 6] ? code[range.begin + 2] : code[range.begin + 10];
}

/// `for (unsigned j = …; j >= 0; …)`
std::string unsignedCountdown(const FunctionText& text) {
  const cuda::Code& code = text.code();
  for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
    if (code[at] != "for" || !isAmong(code[at + 2], "unsigned size_t uint32_t uint64_t")) continue;
    const TokenRange head = code.inside(at + 1);
    std::size_t name = head.begin;
    while (name < head.end && code[name + 1] != "=") ++name;
    const std::size_t test = text.expressionAt(name).end + 1;
    if (code[test] == code[name] && code[test + 1] == ">=" && code[test + 2] == "0" && code[test + 3] == ";")
      return fmt::format(
          "{0} is unsigned, so it wraps around below 0 and {0} >= 0 on line {1} is always true. Use int.", code[name],
          text.lineOf(test));
  }
  return {};
}

}  // namespace

bool readsRegister(const Inquiry& inquiry, std::string_view name) {
  for (const ptx::Function& function : inquiry.run.plan->module->functions) {
    if (function.isEntry && function.name != inquiry.launch.entry) continue;
    for (const ptx::Instruction& instruction : function.body)
      if (std::ranges::count(instruction.operands, name, &ptx::Operand::name) != 0) return true;
  }
  return false;
}

std::string wrongPosition(const Inquiry& inquiry) {
  if (!inquiry.isMisindexing()) return {};
  const FunctionText& text = inquiry.text;
  for (const Subscript& access : inquiry.accesses()) {
    for (const TokenRange part : text.feeding(access.index)) {
      const auto axis = axisOfPosition(text.code(), part);
      if (!axis || text.isPosition(part, axis->front() - 'x')) continue;
      const std::string usual = fmt::format("blockIdx.{0} * blockDim.{0} + threadIdx.{0}", *axis);
      if (inquiry.trials.withEdits({text.replace(part, usual)}).mends(inquiry.finding))
        return fmt::format("A thread's place in the grid is {}, but line {} has {}.", usual, text.lineOf(part.begin),
                           text.code().spell(part));
    }
  }
  return {};
}

std::string wrongStride(const Inquiry& inquiry) {
  const bool hangs = inquiry.is(FindingKind::StepLimit) && inquiry.finding.first;
  if (!hangs && !inquiry.isMisindexing() && !inquiry.is(FindingKind::RedundantWrite)) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  const std::string usual = "gridDim.x * blockDim.x";
  for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
    if (code[at + 1] != "+=" || !text.definitionOf(at) || !text.isPosition(*text.definitionOf(at), 0)) continue;
    const TokenRange step = text.expressionAt(at + 2);
    const auto stride = text.valueOf(step, inquiry.finding.first.value_or(ThreadId{}));
    const std::uint64_t threads = inquiry.launch.grid.x * inquiry.launch.block.x;
    if (!stride || std::cmp_equal(*stride, threads)) continue;
    if (hangs ? *stride == 0 : inquiry.trials.withEdits({text.replace(step, usual)}).mends(inquiry.finding))
      return fmt::format("Line {} advances {} by {}. A grid-stride loop steps over all {} threads of the grid: {}.",
                         text.lineOf(at), code[at], *stride, threads, usual);
  }
  return {};
}

std::string wrongPitch(const Inquiry& inquiry) {
  if (!inquiry.isMisindexing()) return {};
  const FunctionText& text = inquiry.text;
  const auto accesses = inquiry.is(FindingKind::WrongResult) ? text.subscripts() : inquiry.accesses();
  for (const Subscript& access : accesses) {
    const auto named = text.arrayNamed(access.name);
    if (!named) continue;
    const Array& array = inquiry.run.plan->arrays[*named];
    for (const std::size_t pitch : pitchesOf(text, access)) {
      const auto columns = betterPitch(text, array, pitch);
      if (!columns) continue;
      // The same slip is usually made in every subscript of an array of this shape.
      TextEdits edits;
      for (const Subscript& alike : text.subscripts()) {
        const auto other = text.arrayNamed(alike.name);
        if (!other || inquiry.run.plan->arrays[*other].shape != array.shape) continue;
        for (const std::size_t at : pitchesOf(text, alike))
          if (text.code()[at] == text.code()[pitch]) addOnce(edits, text.replace({at, at + 1}, text.nameOf(*columns)));
      }
      if (inquiry.trials.withEdits(edits).mends(inquiry.finding))
        return fmt::format(
            "The pitch is wrong: a row of {} has {} elements, but line {} steps by {}. Multiply the row by "
            "{}, not by {}.",
            array.name, *columns, text.lineOf(pitch), *text.valueOf({pitch, pitch + 1}), text.nameOf(*columns),
            text.code()[pitch]);
    }
  }
  return {};
}

std::string subscriptsSwapped(const Inquiry& inquiry) {
  if (!inquiry.isMisindexing()) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  for (const Subscript& access : inquiry.accesses()) {
    for (const TokenRange part : text.feeding(access.index)) {
      const auto x = axisVariable(text, part, 0);
      const auto y = axisVariable(text, part, 1);
      if (!x || !y) continue;
      const TextEdits edits{text.replace({*x, *x + 1}, std::string(code[*y])),
                            text.replace({*y, *y + 1}, std::string(code[*x]))};
      if (inquiry.trials.withEdits(edits).mends(inquiry.finding))
        return fmt::format("x and y are swapped in {} on line {}. Let {} and {} change places.", code.spell(part),
                           text.lineOf(part.begin), code[*x], code[*y]);
    }
  }
  return {};
}

std::string unusedAxis(const Inquiry& inquiry) {
  const Finding& finding = inquiry.finding;
  if ((!inquiry.is(FindingKind::Race) && !inquiry.is(FindingKind::RedundantWrite)) || !finding.first || !finding.other)
    return {};
  // Atomics are meant to meet, and race only through their scope.
  if (finding.access == AccessKind::Atomic && finding.other->access == AccessKind::Atomic) return {};
  const Launch& launch = inquiry.launch;
  const ThreadId one = *finding.first;
  const ThreadId other = finding.other->thread;
  std::string hint;
  for (const bool isBlock : {true, false}) {
    const Dim3& size = isBlock ? launch.block : launch.grid;
    const Dim3 left = size.indexOf(isBlock ? one.thread : one.block);
    const Dim3 right = size.indexOf(isBlock ? other.thread : other.block);
    for (int axis = 0; axis < 3; ++axis) {
      if (left[axis] == right[axis]) continue;
      if (readsRegister(inquiry, fmt::format("%{}.{}", isBlock ? "tid" : "ctaid", axisName(axis)))) return {};
      if (!hint.empty()) continue;
      hint =
          fmt::format("The {} has the size {}, but the kernel never uses {}.{}, so {} {} do the same work. {}",
                      isBlock ? "block" : "grid", sizeText(size), isBlock ? "threadIdx" : "blockIdx", axisName(axis),
                      size[axis], isBlock ? "threads" : "blocks",
                      axis == 0 ? "Work it into the index." : "Work it into the index, or launch without that axis.");
    }
  }
  return hint;
}

std::string unsignedWraparound(const Inquiry& inquiry) {
  if (inquiry.is(FindingKind::StepLimit)) return unsignedCountdown(inquiry.text);
  if (!inquiry.isOverrun() || !inquiry.array) return {};
  const std::int64_t below = inquiry.finding.elements->highest - kWrap;
  if (below >= 0 || std::cmp_greater(-below, std::max<std::uint64_t>(inquiry.array->elements(), 1024))) return {};
  const FunctionText& text = inquiry.text;
  const auto subtracts = [&](const Subscript& access) {
    const cuda::Code& code = text.code();
    for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
      const bool countsDown = isAmong(code[at + 1], "-- -=") || code[at - 1] == "--";
      if (countsDown && text.isVariable(at) && text.dependsOn(access.index, code[at])) return true;
    }
    return text.dependsOn(access.index, "-");
  };
  if (std::ranges::none_of(inquiry.accesses(), subtracts)) return {};
  return fmt::format(
      "The index is unsigned, so {} wraps around to {}. Use int, or test before subtracting; threadIdx and its kin "
      "are unsigned too.",
      below, below + kWrap);
}

std::string overflow(const Inquiry& inquiry) {
  if (!inquiry.isOverrun() || inquiry.finding.elements->lowest >= 0) return {};
  for (const Subscript& access : inquiry.accesses()) {
    int line = 0;
    if (inquiry.trials.withEdits(widened(inquiry.text, access, line)).mends(inquiry.finding))
      return fmt::format(
          "The index overflows 32 bits and turns negative. On line {}, cast a factor to long long before multiplying, "
          "and keep the result in one.",
          line);
  }
  return {};
}

std::string offsetInBytes(const Inquiry& inquiry) {
  if (!inquiry.isOverrun()) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  for (const Subscript& access : inquiry.accesses()) {
    for (const TokenRange part : text.feeding({access.name, access.index.end})) {
      for (std::size_t at = part.begin; at < part.end; ++at) {
        if (code[at] != "sizeof" || code[at + 1] != "(") continue;
        const TokenRange size{at, code.after(at + 1)};
        const bool isFactor = code[at - 1] == "*" || code[size.end] == "*";
        if (isFactor && inquiry.trials.withEdits({text.replace(size, "1")}).mends(inquiry.finding))
          return fmt::format("Subscripts and pointer arithmetic count elements, not bytes. Leave out {} on line {}.",
                             code.spell(size), text.lineOf(at));
      }
    }
  }
  return {};
}

}  // namespace gridlens::advice
