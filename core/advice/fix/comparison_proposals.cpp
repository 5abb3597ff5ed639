#include <fmt/core.h>

#include <algorithm>

#include "core/advice/fix/guards.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kMaxSlips = 10;

/// A comparison of something that differs between threads or rounds with something else.
struct Test {
  Comparison comparison;
  TokenRange index;
  TokenRange bound;
  bool exits = false;

  bool isIndexFirst() const { return index.begin < bound.begin; }
};

std::vector<Test> testsIn(const FunctionText& text) {
  const cuda::Code& code = text.code();
  const Statements statements(text);
  const std::vector<Subscript> accesses = text.subscripts();
  const auto weightOf = [&](TokenRange side) {
    if (text.valueOf(side)) return 0;
    if (text.dependsOn(side, "threadIdx blockIdx")) return 2;
    for (std::size_t at = side.begin; at < side.end; ++at) {
      const auto isIndexedByIt = [&](const Subscript& access) { return text.dependsOn(access.index, code[at]); };
      if (text.isVariable(at) && std::ranges::any_of(accesses, isIndexedByIt)) return 1;
    }
    return 0;
  };
  std::vector<Test> tests;
  for (const Comparison& comparison : text.comparisonsBefore(text.body().end)) {
    const auto [left, right] = comparison;
    const bool isTemplate = code.has(comparison.whole(), "static_cast reinterpret_cast") &&
                            (cuda::isTypeWord(code[right.begin]) || cuda::isTypeWord(code[left.end - 1]));
    // A comparison of data is the kernel's business, not a guard.
    if (left.empty() || right.empty() || isTemplate || code.has(comparison.whole(), "[")) continue;
    const int leftWeight = weightOf(left);
    const int rightWeight = weightOf(right);
    if (leftWeight == 0 && rightWeight == 0) continue;
    const Statement& statement = *statements.pathTo(comparison.sign()).back();
    // A counter that is halved stays at 0, so the other sign would never end its loop.
    if (statement.is(Statement::Kind::Loop) && code.has(statement.condition, "/= >>= / >>") && text.valueOf(right) == 0)
      continue;
    const bool exits = statements.isExit(statement);
    tests.push_back(leftWeight >= rightWeight ? Test{comparison, left, right, exits}
                                              : Test{comparison, right, left, exits});
  }
  return tests;
}

/// Whether the test stops indices that are too large, rather than too small.
bool isUpper(const FunctionText& text, const Test& test) {
  return (text.code()[test.comparison.sign()].starts_with('<') == test.isIndexFirst()) != test.exits;
}

bool letsBoundThrough(const FunctionText& text, const Test& test) {
  return text.code()[test.comparison.sign()].ends_with('=') != test.exits;
}

Proposal rewritten(const FunctionText& text, const Test& test, TokenRange part, const std::string& words) {
  const TokenRange whole = test.comparison.whole();
  const TextEdit edit = text.replace(part, words);
  const Span span = text.replace(whole, {}).span;
  const std::string after =
      applyEdits(span.in(text.source()), {{{edit.span.begin - span.begin, edit.span.end - span.begin}, words}});
  const std::string oneLine = cuda::Code{tokenizeCpp(after)}.spell({0, after.size()});
  return {fmt::format("{} for {}", oneLine, text.code().spell(whole)), {edit}};
}

/// `<` for `<=`, and the other way round.
Proposal toggled(const FunctionText& text, const Test& test) {
  const std::size_t sign = test.comparison.sign();
  const std::string_view old = text.code()[sign];
  return rewritten(text, test, {sign, sign + 1}, old.size() == 2 ? std::string(1, old[0]) : std::string(old) + "=");
}

/// Ways to let one index fewer, or one more, through.
Proposals shiftedByOne(const Suspect& suspect, const FunctionText& text, const Test& test, bool narrows) {
  const cuda::Code& code = text.code();
  const TokenRange bound = test.bound;
  const bool lowersBound = narrows == isUpper(text, test);
  Proposals ways;
  if (bound.size() >= 3 && code[bound.end - 1] == "1" && code[bound.end - 2] == (lowersBound ? "+" : "-"))
    ways.push_back(rewritten(text, test, bound, code.spell({bound.begin, bound.end - 2})));
  else if (letsBoundThrough(text, test) == narrows)
    ways.push_back(toggled(text, test));
  else if (narrows && lowersBound && suspect.hasDemands())
    ways.push_back(rewritten(text, test, bound, code.spell(bound) + " - 1"));
  return ways;
}

Proposal together(const Proposals& parts) {
  Proposal all;
  std::vector<std::string> words;
  for (const Proposal& part : parts) {
    words.push_back(part.words);
    all.edits.insert(all.edits.end(), part.edits.begin(), part.edits.end());
  }
  all.words = "Write " + joined(words, ", and ");
  return all;
}

void correctSlipsOfOne(const Suspect& suspect, const FunctionText& text, bool narrows, Proposals& proposals) {
  Proposals usual;  // `i <= n`, and `i < n - 1` where the last element is missed.
  Proposals others;
  for (const Test& test : testsIn(text)) {
    for (Proposal& way : shiftedByOne(suspect, text, test, narrows)) {
      const bool hasOne = text.code()[test.bound.end - 1] == "1" && test.bound.size() >= 3;
      const bool isUsual = isUpper(text, test) && (narrows ? letsBoundThrough(text, test) != hasOne : hasOne);
      (isUsual ? usual : others).push_back(std::move(way));
    }
  }
  if (usual.size() > 1) proposals.push_back(together(usual));
  usual.insert(usual.end(), others.begin(), others.end());
  usual.resize(std::min(usual.size(), kMaxSlips));
  for (const Proposal& way : usual) proposals.push_back(together({way}));
}

/// `x < height && y < width`, or the size of another buffer.
void correctBounds(const Suspect& suspect, Proposals& proposals) {
  const FunctionText& text = suspect.kernel;
  const std::vector<Test> tests = testsIn(text);
  for (const AxisLimits& reading : positionLimits(suspect)) {
    Proposals parts;
    for (const Test& test : tests) {
      for (const auto& limit : reading) {
        const auto bound = limit ? suspect.quantities.inKernel(limit->bound) : std::nullopt;
        if (bound && text.code().spell(test.index) == limit->index && text.code().spell(test.bound) != *bound &&
            isUpper(text, test) && !letsBoundThrough(text, test) && text.valueOf(test.bound))
          parts.push_back(rewritten(text, test, test.bound, *bound));
      }
    }
    proposals.push_back(together(parts));
  }
}

/// `x < w || y < h`, and `if (x >= w && y >= h) return`.
void correctConnectives(const Suspect& suspect, Proposals& proposals) {
  const FunctionText& text = suspect.kernel;
  const std::vector<Test> tests = testsIn(text);
  for (const Statement* statement : suspect.statements.all()) {
    const TokenRange condition = statement->condition;
    const auto limitsThreads = [&](const Test& test) {
      return condition.holds(test.comparison.sign()) && isUpper(text, test) && text.dependsOn(test.index, "threadIdx");
    };
    if (std::ranges::count_if(tests, limitsThreads) < 2) continue;
    const bool exits = suspect.statements.isExit(*statement);
    Proposal proposal{exits ? "Write || for && in the guard" : "Write && for || in the guard"};
    for (std::size_t at = condition.begin; at < condition.end; ++at)
      if (text.code()[at] == (exits ? "&&" : "||"))
        proposal.edits.push_back(text.replace({at, at + 1}, exits ? "||" : "&&"));
    proposals.push_back(proposal);
  }
}

}  // namespace

Proposals correctGuard(const Suspect& suspect) {
  const bool goesTooFar = suspect.has(FindingKind::OutOfBounds) || suspect.has(FindingKind::Race) ||
                          suspect.has(FindingKind::UninitializedRead) || suspect.has(FindingKind::WrongResult);
  const bool stopsShort = suspect.hasBadOutcome() || suspect.has(FindingKind::UninitializedRead);
  if (!goesTooFar && !stopsShort) return {};
  Proposals proposals;
  correctConnectives(suspect, proposals);
  for (const FunctionText& text : suspect.functions()) {
    if (goesTooFar) correctSlipsOfOne(suspect, text, true, proposals);
    if (stopsShort) correctSlipsOfOne(suspect, text, false, proposals);
  }
  correctBounds(suspect, proposals);
  return proposals;
}

}  // namespace gridlens::advice
