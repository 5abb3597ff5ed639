#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/advice/fix/guards.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

using Kind = Statement::Kind;

/// Spare threads overrun a buffer, or run from one row into the next.
bool mayHaveSpareThreads(const Suspect& suspect) {
  return std::ranges::any_of(suspect.findings, [&](const Finding& finding) {
    return finding.array && !suspect.run.plan->arrays[*finding.array].isShared() &&
           finding.kind != FindingKind::Unwritten;
  });
}

std::vector<Subscript> faultyAccesses(const Suspect& suspect) {
  const std::vector<std::size_t> buffers = suspect.faultyBuffers();
  std::vector<Subscript> accesses = suspect.kernel.subscripts();
  std::erase_if(accesses, [&](const Subscript& access) {
    const auto array = suspect.kernel.arrayNamed(access.name);
    return !array || std::ranges::count(buffers, *array) == 0;
  });
  return accesses;
}

/// Adds to the `if` that already tests another axis.
std::optional<Proposal> extendGuard(const Suspect& suspect, const Statement& guard, const std::vector<Limit>& limits) {
  const FunctionText& text = suspect.kernel;
  const bool exits = suspect.statements.isExit(guard);
  const bool isLast = &guard == &suspect.statements.body().children.back() && guard.children.size() == 1;
  if (!guard.is(Kind::If) || !text.dependsOn(guard.condition, "threadIdx") || (!exits && !isLast) ||
      text.code().has(guard.condition, exits ? "&& ? ;" : "|| ? ;"))
    return std::nullopt;
  BoundSpeller speller(suspect);
  const std::string added = speller.condition(limits, exits);
  const std::size_t end = text.replace(guard.condition, {}).span.end;
  return speller.complete(
      {fmt::format("Add {} to the guard", added), {{{end, end}, (exits ? " || " : " && ") + added}}});
}

/// One guard for all that follows the last of the limits' definitions.
void turnAway(const Suspect& suspect, const std::vector<Limit>& limits, Proposals& proposals) {
  if (limits.empty()) return;
  const Statement& body = suspect.statements.body();
  const StatementPath path = suspect.statements.pathTo(std::ranges::max(limits, {}, &Limit::token).token);
  if (path.size() != 2 || !path[1]->is(Kind::Simple) || path[1] == &body.children.back()) return;
  const Statement& next = *(path[1] + 1);
  const auto* guard =
      std::find_if(&next, &body.children.back(), [](const auto& each) { return !each.is(Kind::Simple); });
  if (auto extended = extendGuard(suspect, *guard, limits)) proposals.push_back(std::move(*extended));

  BoundSpeller speller(suspect);
  const std::string inside = speller.condition(limits);
  const bool isAllThatIsLeft = &next == &body.children.back() && next.is(Kind::Simple);
  const TextEdit edit =
      isAllThatIsLeft ? suspect.kernel.replace({next.tokens.begin, next.tokens.begin}, fmt::format("if ({}) ", inside))
                      : suspect.statements.insertAfter(
                            *path[1], body, {fmt::format("if ({}) return;", speller.condition(limits, true))});
  proposals.push_back(speller.complete({fmt::format("Guard with {}", inside), {edit}}));
}

/// Guards single statements and reads, so that every thread still reaches every barrier.
class AccessGuards {
 public:
  /// With `prefersReads`, a read outside gives 0 even where the whole statement could be left out.
  explicit AccessGuards(const Suspect& suspect, bool prefersReads = false)
      : m_suspect(suspect), m_text(suspect.kernel), m_speller(suspect), m_prefersReads(prefersReads) {}

  void guard(const Subscript& access, std::vector<Limit> limits, std::vector<std::string> tests) {
    const StatementPath path = m_suspect.statements.pathTo(access.name);
    const Statement& statement = *path.back();
    std::erase_if(limits, [&](const Limit& limit) { return isTested(m_suspect, limit.index, access.name); });
    for (const Limit& limit : limits) tests.push_back(m_speller.condition({limit}));
    if (tests.empty()) return;
    if (storesToBuffer(statement)) {
      // An `if` put in before an `else` would take that for its own.
      const bool takesElse = m_text.code()[statement.tokens.end] == "else";
      if (takesElse || m_suspect.maySynchronise(statement.tokens)) return;
      const TokenRange target{statement.tokens.begin, m_text.code().after(statement.tokens.begin + 1)};
      if (!m_prefersReads || target.holds(access.name)) {
        std::vector<std::string>& all = m_statements[statement.tokens.begin];
        for (const std::string& test : tests)
          if (std::ranges::count(all, test) == 0) all.push_back(test);
        return;
      }
    }
    readZero(access, statement, joined(tests, " && "));
  }

  Proposal proposal() const {
    Proposal result{m_reads.empty() ? "Guard the accesses" : "Guard the accesses, and read 0 outside the data", m_reads,
                    !m_reads.empty()};
    for (const auto& [token, tests] : m_statements)
      result.edits.push_back(m_text.replace({token, token}, fmt::format("if ({}) ", joined(tests, " && "))));
    return m_isGuess ? Proposal{} : m_speller.complete(result);
  }

 private:
  bool storesToBuffer(const Statement& statement) const {
    const std::size_t first = statement.tokens.begin;
    const auto array = m_text.arrayNamed(first);
    const bool isCall = m_text.code().isName(first) && m_text.code()[first + 1] == "(";
    return statement.is(Kind::Simple) && (isCall || (array && !m_suspect.run.plan->arrays[*array].isShared()));
  }

  void readZero(const Subscript& access, const Statement& statement, const std::string& test) {
    const cuda::Code& code = m_text.code();
    const TokenRange read{access.name, access.index.end + 1};
    if (read.begin < m_guardedUpTo || isAmong(code[read.end], "= += -= *= /= ++ -- . ->")) return;
    m_guardedUpTo = read.end;
    const bool standsAlone = code[read.begin - 1] == "=" && isAmong(code[read.end], "; ,");
    const std::string choice = fmt::format("{} ? {} : 0", test, code.spell(read));
    m_reads.push_back(m_text.replace(read, standsAlone ? choice : "(" + choice + ")"));
    // Padding a tile with zeros is the custom. Anywhere else, only an `expect` can tell whether 0 was meant.
    const auto target = m_text.arrayNamed(statement.tokens.begin);
    const bool fillsTile = target && m_suspect.run.plan->arrays[*target].isShared();
    m_isGuess = m_isGuess || (!fillsTile && !m_suspect.hasExpectation() && !isOnlyForSpareThreads(access));
  }

  bool isOnlyForSpareThreads(const Subscript& access) const {
    return !m_text.dependsOn(access.index, "-") && std::ranges::any_of(m_suspect.findings, [&](const Finding& finding) {
      const Dim3 extent = extentOf(m_suspect.run, m_suspect.launchIndex);
      const auto isSpareAlong = [&](int axis) { return m_text.positionOf(*finding.first, axis) >= extent[axis]; };
      return finding.kind == FindingKind::OutOfBounds && finding.first && finding.line == m_text.lineOf(access.name) &&
             (isSpareAlong(0) || isSpareAlong(1) || isSpareAlong(2));
    });
  }

  const Suspect& m_suspect;
  const FunctionText& m_text;
  BoundSpeller m_speller;
  bool m_prefersReads;
  std::map<std::size_t, std::vector<std::string>> m_statements;  // The tests for each, by its first token.
  TextEdits m_reads;
  std::size_t m_guardedUpTo = 0;
  bool m_isGuess = false;
};

/// `i >= 1` for `a[i - 1]`, which also holds where i is unsigned.
std::vector<std::string> lowerTests(const Suspect& suspect, const Subscript& access, std::vector<Limit>& limits) {
  std::vector<std::string> tests;
  std::erase_if(limits, [&](const Limit& limit) {
    const cuda::Code code{tokenizeCpp(limit.index)};
    if (code.size() != 3 || code[1] != "-" || !suspect.kernel.code().has(access.index, "-")) return false;
    if (suspect.hasExpectation()) tests.push_back(fmt::format("{} >= {}", code[0], code[2]));
    return isTested(suspect, std::string(code[0]), access.name);
  });
  return tests;
}

}  // namespace

Proposals guardThreads(const Suspect& suspect) {
  if (!mayHaveSpareThreads(suspect) || suspect.synchronises()) return {};
  const std::vector<Subscript> accesses = faultyAccesses(suspect);
  const auto isOpen = [&](const Limit& limit) {
    if (accesses.empty()) return !isTested(suspect, limit.index, suspect.kernel.body().end - 1);
    return std::ranges::any_of(accesses,
                               [&](const Subscript& each) { return !isTested(suspect, limit.index, each.name); });
  };
  Proposals proposals;
  for (const AxisLimits& reading : positionLimits(suspect)) {
    std::vector<Limit> limits;
    for (const auto& limit : reading)
      if (limit && isOpen(*limit)) limits.push_back(*limit);
    turnAway(suspect, limits, proposals);
  }

  // Where the position comes from a call or a macro, the subscripts name it.
  std::vector<Limit> limits;
  for (const Subscript& access : accesses) {
    for (Limit limit : subscriptLimits(suspect, access)) {
      const auto definition = suspect.kernel.definitionOf(limit.token);
      const bool isVariable = definition && limit.index == suspect.kernel.code()[limit.token];
      if (!isVariable || !isOpen(limit) || (!suspect.hasDemands() && suspect.kernel.dependsOn(*definition, "- /")))
        continue;
      limit.token = definition->begin;
      limits.push_back(limit);
    }
  }
  turnAway(suspect, limits, proposals);
  return proposals;
}

Proposals guardAccesses(const Suspect& suspect) {
  if (!mayHaveSpareThreads(suspect)) return {};
  const std::vector<Subscript> accesses = faultyAccesses(suspect);
  Proposals proposals;
  for (const AxisLimits& reading : positionLimits(suspect)) {
    AccessGuards guards(suspect);
    for (const Subscript& access : accesses) {
      std::vector<Limit> limits;
      for (const auto& limit : reading)
        if (limit && limit->token < access.name && suspect.kernel.dependsOn(access.index, limit->index))
          limits.push_back(*limit);
      guards.guard(access, limits, {});
    }
    proposals.push_back(guards.proposal());
  }
  // Without demands, nothing would notice that a wrong index was hidden rather than mended.
  if (!suspect.hasDemands()) return proposals;
  for (const bool prefersReads : {false, true}) {
    AccessGuards guards(suspect, prefersReads);
    for (const Subscript& access : accesses) {
      std::vector<Limit> limits = subscriptLimits(suspect, access);
      const std::vector<std::string> tests = lowerTests(suspect, access, limits);
      guards.guard(access, limits, tests);
    }
    proposals.push_back(guards.proposal());
  }
  return proposals;
}

Proposals keepThreadsForBarrier(const Suspect& suspect) {
  if (!suspect.has(FindingKind::BarrierDivergence)) return {};
  const cuda::Code& code = suspect.kernel.code();
  Proposal proposal{"Keep the spare threads in the kernel, for its barriers"};
  for (const Statement& statement : suspect.statements.body().children) {
    const bool isGuard = suspect.statements.isExit(statement) && code.has(statement.condition, "< <= > >=") &&
                         suspect.kernel.dependsOn(statement.condition, "threadIdx") &&
                         !suspect.kernel.dependsOn(statement.condition, "[");
    if (isGuard && suspect.maySynchronise({statement.tokens.end, suspect.kernel.body().end}))
      proposal.edits.push_back(suspect.statements.remove(statement));
  }
  return {proposal};
}

}  // namespace gridlens::advice
