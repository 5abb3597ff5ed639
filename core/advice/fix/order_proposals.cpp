#include <fmt/core.h>

#include <algorithm>

#include "core/advice/fix/proposals.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

using Kind = Statement::Kind;

constexpr std::size_t kMaxSites = 24;

bool isRaceWithinBlock(const Finding& finding) {
  return finding.kind == FindingKind::Race && finding.severity == Severity::Error && finding.first && finding.other &&
         finding.first->block == finding.other->thread.block;
}

/// The first token of an assignment's sign, or the statement's end.
std::size_t assignmentIn(const cuda::Code& code, TokenRange statement) {
  std::size_t at = statement.begin;
  while (at < statement.end && !isAmong(code[at], "= += -= *= /= |= &= ^=")) at = code.after(at);
  return std::min(at, statement.end);
}

/// A way to put one barrier in. Those that come first in this order are given up first.
struct Site {
  enum class Kind { WithinStatement, WithinGuard, ForSomeThreads, ForAllThreads };

  Kind kind = Kind::ForAllThreads;
  TextEdits edits;
};

/// Finds every place where a barrier could come between two accesses to the arrays that race.
class SiteFinder {
 public:
  SiteFinder(const Suspect& suspect, const FunctionText& text, std::string barrierForSome)
      : m_suspect(suspect),
        m_text(text),
        m_code(text.code()),
        m_statements(text),
        m_barrierForSome(std::move(barrierForSome)) {
    visit(m_statements.body(), nullptr, true);
  }

  std::vector<Site> sites;

 private:
  /// `isForAll`: every thread of a block gets here, as far as the text tells.
  void visit(const Statement& statement, const Statement* parent, bool isForAll) {
    const bool childrenAreForAll = isForAll && !m_text.dependsOn(statement.condition, "threadIdx thread_rank");
    const Site::Kind kind = childrenAreForAll ? Site::Kind::ForAllThreads : Site::Kind::ForSomeThreads;
    const std::string barrier = childrenAreForAll ? "__syncthreads();" : m_barrierForSome;
    if (parent != nullptr && parent->is(Kind::Block) && isForAll && splitStatement(statement)) return;
    for (const Statement& child : statement.children) {
      const bool followsOne = statement.is(Kind::Block) && &child != &statement.children.front();
      if (followsOne && touches(child.tokens) && mayFollowAccess(child) && !isBarrier(*(&child - 1)))
        add(kind, barrier, {m_statements.insertAfter(*(&child - 1), statement, {barrier})});
      visit(child, &statement, childrenAreForAll);
    }
    if (statement.is(Kind::Loop) && !statement.children.empty() && touches(statement.tokens)) {
      const Statement& body = statement.children.front();
      if (!body.is(Kind::Block))
        add(kind, barrier, m_statements.appendToBareLoop(statement, barrier));
      else if (!body.children.empty() && !isBarrier(body.children.back()))
        add(kind, barrier, {m_statements.insertAfter(body.children.back(), body, {barrier})});
    }
    if (parent != nullptr && parent->is(Kind::Block) && isForAll && !childrenAreForAll) splitGuard(statement);
  }

  void add(Site::Kind kind, const std::string& barrier, TextEdits edits) {
    if (!barrier.empty()) sites.push_back({kind, std::move(edits)});
  }

  bool isBarrier(const Statement& statement) const { return m_code[statement.tokens.begin] == "__syncthreads"; }

  bool isRacing(std::size_t token) const {
    const auto array = m_text.arrayNamed(token);
    return std::ranges::any_of(m_suspect.findings, [&](const Finding& race) {
      if (!isRaceWithinBlock(race)) return false;
      const int line = m_text.lineOf(token);
      return array ? array == race.array : m_code[token + 1] == "[" && (line == race.line || line == race.other->line);
    });
  }

  /// Also through a pointer of its own, or by handing the array to a function.
  bool touches(TokenRange range) const {
    if (m_code.has({range.begin, std::min(range.end, range.begin + 3)}, "__shared__")) return false;
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (!m_text.isVariable(at)) continue;
      const auto definition = m_text.definitionOf(at);
      const bool isAlias =
          definition && m_code[at + 1] == "[" && isRacing(definition->begin + (m_code[definition->begin] == "&"));
      if (isRacing(at) || isAlias) return true;
    }
    return false;
  }

  bool mayFollowAccess(const Statement& statement) const {
    const auto isEarlierAccess = [&](const Statement* other) {
      return other->is(Kind::Simple) && other->tokens.end <= statement.tokens.begin && touches(other->tokens);
    };
    return m_text.body().begin != m_suspect.kernel.body().begin ||
           std::ranges::any_of(m_statements.all(), isEarlierAccess);
  }

  /// `if (c) { a; b; }` becomes `if (c) { a; } __syncthreads(); if (c) { b; }`.
  void splitGuard(const Statement& guard) {
    if (!guard.is(Kind::If) || guard.children.size() != 1 || !guard.children.front().is(Kind::Block)) return;
    const std::vector<Statement>& inner = guard.children.front().children;
    const std::string reopen = fmt::format("if ({}) {{", m_code.spell(guard.condition));
    for (std::size_t at = 1; at < inner.size(); ++at) {
      if (!touches(inner[at].tokens) || !touches({inner.front().tokens.begin, inner[at].tokens.begin})) continue;
      const Statement outdented{.tokens = {guard.tokens.begin, inner[at - 1].tokens.end}};
      sites.push_back(
          {Site::Kind::WithinGuard, {m_statements.insertAfter(outdented, guard, {"}", "__syncthreads();", reopen})}});
    }
  }

  /// `if (c) s[t] += s[t - d];` reads what other threads overwrite, so the barrier goes between its two halves.
  bool splitStatement(const Statement& whole) {
    const Statement* store = &whole;
    if (whole.is(Kind::If) && whole.children.size() == 1) store = &whole.children.front();
    if (store != &whole && store->is(Kind::Block) && store->children.size() == 1) store = &store->children.front();
    const std::size_t sign = assignmentIn(m_code, store->tokens);
    if (!store->is(Kind::Simple) || sign == store->tokens.end || !isRacing(store->tokens.begin)) return false;
    const auto array = m_text.arrayNamed(store->tokens.begin);
    const TokenRange value{sign + 1, store->tokens.end - 1};
    if (!array || !m_code.has(value, m_code[store->tokens.begin])) return false;

    std::string name = "value";
    while (m_code.has(m_text.body(), name) || std::ranges::count(m_names, name) != 0) name += "2";
    m_names.push_back(name);
    const std::string& type = m_suspect.run.plan->arrays[*array].type.spelling;
    const std::string test = m_code.spell(whole.condition);
    const std::string read =
        store == &whole ? m_code.spell(value) : fmt::format("{} ? {} : 0", test, m_code.spell(value));
    const std::string write = fmt::format("{}{} {};", store == &whole ? "" : "if (" + test + ") ",
                                          m_code.spell({store->tokens.begin, sign + 1}), name);
    sites.push_back(
        {Site::Kind::WithinStatement,
         {m_statements.replace(whole, {fmt::format("{} {} = {};", type, name, read), "__syncthreads();", write})}});
    return true;
  }

  const Suspect& m_suspect;
  const FunctionText& m_text;
  const cuda::Code& m_code;
  Statements m_statements;
  std::string m_barrierForSome;  // Empty: no site where only some threads come.
  std::vector<std::string> m_names;
};

TextEdits editsOf(const std::vector<Site>& sites) {
  TextEdits edits;
  for (const Site& site : sites) edits.insert(edits.end(), site.edits.begin(), site.edits.end());
  return edits;
}

bool ordersEveryAccess(const Suspect& suspect, const std::vector<Site>& sites) {
  if (sites.empty()) return false;
  const auto findings = suspect.tryEdits(editsOf(sites));
  // A race in another buffer may be the doing of spare threads, which is for a guard to mend.
  const auto isLeft = [&](const Finding& finding) {
    const bool diverges = finding.kind == FindingKind::BarrierDivergence && finding.severity == Severity::Error;
    const bool isSameStore = finding.other && finding.line == finding.other->line &&
                             finding.access == AccessKind::Write && finding.other->access == AccessKind::Write &&
                             finding.array && !suspect.run.plan->arrays[*finding.array].isShared();
    return finding.launch == suspect.launchIndex && (diverges || (isRaceWithinBlock(finding) && !isSameStore));
  };
  return findings && std::ranges::none_of(*findings, isLeft);
}

/// Puts a barrier everywhere, and then takes out each that the run does not miss.
std::optional<Proposal> fewestBarriers(const Suspect& suspect, std::vector<Site> sites) {
  if (sites.size() > kMaxSites || !ordersEveryAccess(suspect, sites)) return std::nullopt;
  std::ranges::stable_sort(sites, {}, &Site::kind);
  for (std::size_t at = 0; at < sites.size();) {
    std::vector<Site> fewer = sites;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
    if (ordersEveryAccess(suspect, fewer))
      sites = std::move(fewer);
    else
      ++at;
  }
  return Proposal{sites.size() == 1 ? "Add a barrier" : fmt::format("Add {} barriers", sites.size()), editsOf(sites)};
}

}  // namespace

Proposals addBarriers(const Suspect& suspect) {
  const auto isOrderable = [](const Finding& race) {
    return isRaceWithinBlock(race) && (race.line != race.other->line || race.access != AccessKind::Write ||
                                       race.other->access != AccessKind::Write);
  };
  if (std::ranges::none_of(suspect.findings, isOrderable)) return {};
  struct Way {
    const char* barrierForSome;
    bool splitsGuards;
  };
  // The last is for a condition that names threadIdx and is still the same for a whole block.
  for (const auto [barrierForSome, splitsGuards] :
       {Way{"", false}, Way{"", true}, Way{"__syncwarp();", false}, Way{"__syncthreads();", false}}) {
    std::vector<Site> sites;
    for (const FunctionText& text : suspect.functions())
      std::ranges::move(SiteFinder(suspect, text, barrierForSome).sites, std::back_inserter(sites));
    if (!splitsGuards) std::erase_if(sites, [](const Site& site) { return site.kind == Site::Kind::WithinGuard; });
    if (auto proposal = fewestBarriers(suspect, std::move(sites))) return {std::move(*proposal)};
  }
  return {};
}

Proposals addAtomically(const Suspect& suspect) {
  const FunctionText& text = suspect.kernel;
  const cuda::Code& code = text.code();
  Proposal proposal{"Add with atomicAdd"};
  for (const Statement* statement : suspect.statements.all()) {
    const auto [begin, end] = statement->tokens;
    if (!statement->is(Kind::Simple) || end < begin + 4) continue;
    const bool isPrefixed = code[begin] == "++";
    const std::size_t sign = code[end - 2] == "++" ? end - 2 : assignmentIn(code, statement->tokens);
    const TokenRange target = isPrefixed ? TokenRange{begin + 1, end - 1} : TokenRange{begin, sign};
    const bool isPointee = code[target.begin] == "*" && target.size() == 2;
    const auto array = text.arrayNamed(target.begin + (isPointee ? 1 : 0));
    const auto racesHere = [&](const Finding& race) {
      return race.kind == FindingKind::Race && race.array == array && race.line == text.lineOf(begin) && race.other &&
             race.other->line == race.line;
    };
    if ((!isPrefixed && !isAmong(code[sign], "+= ++")) || !array || std::ranges::none_of(suspect.findings, racesHere))
      continue;
    // An index that follows the thread was meant to be its own, and then the fault lies in the index.
    const TokenRange index{target.begin + 2, target.end - 1};
    if (!isPointee && !text.dependsOn(index, "[") && text.dependsOn(index, "threadIdx")) continue;
    const std::string address = isPointee ? std::string(code[target.begin + 1]) : "&" + code.spell(target);
    const std::string amount = code[sign] == "+=" ? code.spell({sign + 1, end - 1}) : "1";
    proposal.edits.push_back(text.replace(statement->tokens, fmt::format("atomicAdd({}, {});", address, amount)));
  }
  return {proposal};
}

}  // namespace gridlens::advice
