#include <fmt/core.h>

#include <algorithm>

#include "core/advice/causes.hpp"
#include "core/base/lanes.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

bool isRace(const Inquiry& inquiry) {
  return inquiry.is(FindingKind::Race) && inquiry.finding.first && inquiry.finding.other;
}

bool isWithinBlock(const Finding& race) { return race.first->block == race.other->thread.block; }

bool isHandOverBetweenBlocks(const Inquiry& inquiry) {
  const Finding& race = inquiry.finding;
  return isRace(inquiry) && !isWithinBlock(race) &&
         (race.access == AccessKind::Read || race.other->access == AccessKind::Read);
}

bool isAtomicCall(const cuda::Code& code, std::size_t at) {
  return code[at].starts_with("atomic") && code[at + 1] == "(";
}

/// The tokens from the race's earlier access to its later one, if both are in this function.
std::optional<TokenRange> betweenAccesses(const Inquiry& inquiry) {
  const auto later = inquiry.accesses();
  const auto earlier = inquiry.text.subscriptsOf(inquiry.finding.array, inquiry.finding.other->line);
  if (later.empty() || earlier.empty() || earlier.front().name > later.back().name) return std::nullopt;
  return TokenRange{earlier.front().name, later.back().name};
}

bool opensLoop(const FunctionText& text, std::size_t brace) {
  const cuda::Code& code = text.code();
  for (std::size_t at = text.body().begin; at < brace; ++at)
    if (isAmong(code[at], "for while") && code.after(at + 1) == brace) return true;
  return code[brace - 1] == "do";
}

/// A place where a barrier may be missing.
struct Gap {
  std::size_t token;
  std::string words;
};

std::vector<Gap> gapsIn(const FunctionText& text, TokenRange between) {
  const cuda::Code& code = text.code();
  const std::vector<std::size_t> braces = text.bracesAround(between);
  std::vector<Gap> gaps;
  const std::size_t statement = text.statementOf(between.end, braces.front()).begin;
  if (statement > between.begin && !code.has(between, "__syncthreads"))
    gaps.push_back({statement, fmt::format("before line {}", text.lineOf(statement))});
  const auto loop = std::ranges::find_if(braces, [&](std::size_t brace) { return opensLoop(text, brace); });
  if (loop != braces.end()) {
    const std::size_t end = code.closing(*loop);
    gaps.push_back({end, fmt::format("at the end of the loop's body (line {})", text.lineOf(end))});
  }
  return gaps;
}

}  // namespace

std::string missingAtomic(const Inquiry& inquiry) {
  if (!isRace(inquiry) || inquiry.finding.other->line != inquiry.finding.line) return {};
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  const auto accesses = inquiry.accesses();
  if (accesses.size() != 1) return {};
  const auto& [name, index] = accesses.front();
  const bool adds = isAmong(code[index.end + 1], "+= -= ++ --") || isAmong(code[name - 1], "++ --");
  // An index that follows the thread was meant to be its own, and then the fault lies in the index.
  const bool isMeantToBeShared = text.dependsOn(index, "[") || text.valueOf(index);
  if (!adds || !isMeantToBeShared) return {};
  return fmt::format(
      "Adding is a read and then a write, so updates from different threads get lost. Use atomicAdd(&{}, …).",
      code.spell({name, index.end + 1}));
}

std::string missingBarrier(const Inquiry& inquiry) {
  const Finding& race = inquiry.finding;
  if (!isRace(inquiry) || !isWithinBlock(race)) return {};
  const auto between = betweenAccesses(inquiry);
  if (!between) return {};
  const FunctionText& text = inquiry.text;

  std::vector<std::vector<Gap>> choices;
  const std::vector<Gap> gaps = gapsIn(text, *between);
  choices.reserve(gaps.size() + 1);
  for (const Gap& gap : gaps) choices.push_back({gap});
  if (gaps.size() > 1) choices.push_back(gaps);
  std::vector<std::string> barriers{"__syncthreads()"};
  if (race.first->thread / kWarpSize == race.other->thread.thread / kWarpSize) barriers.emplace_back("__syncwarp()");

  bool survivesAll = true;
  for (const std::string& barrier : barriers) {
    for (const std::vector<Gap>& choice : choices) {
      TextEdits edits;
      std::string places;
      for (const Gap& gap : choice) {
        edits.push_back(text.replace({gap.token, gap.token}, barrier + "; "));
        appendListed(places, gap.words, " and ");
      }
      const Trial trial = inquiry.trials.withEdits(edits);
      if (trial.mends(race))
        return fmt::format("A barrier is missing: one thread can run ahead of another. Put {} {}.", barrier, places);
      survivesAll = survivesAll && trial.ran() && !trial.removes(race);
    }
  }

  const cuda::Code& code = text.code();
  const auto accesses = inquiry.accesses();
  const bool shiftsInPlace =
      race.line == race.other->line && race.other->access == AccessKind::Read && accesses.size() > 1 &&
      !code.has(*between, ";") && std::ranges::any_of(accesses, [&](const Subscript& access) {
        return code[access.name] == code[accesses[0].name] && code.spell(access.index) != code.spell(accesses[0].index);
      });
  if (!survivesAll || !shiftsInPlace || !inquiry.array || !inquiry.array->isShared()) return {};
  return "This statement reads what other threads are overwriting. Read into a variable, call __syncthreads(), and "
         "then write.";
}

std::string missingFence(const Inquiry& inquiry) {
  if (!isHandOverBetweenBlocks(inquiry)) return {};
  const FunctionText& text = inquiry.text;
  TextEdits edits;
  for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
    if (!isAtomicCall(text.code(), at)) continue;
    const TokenRange statement = text.statementOf(at, text.bracesAround({at, at}).front());
    for (const std::size_t token : {statement.begin, statement.end})
      edits.push_back(text.replace({token, token}, "__threadfence(); "));
  }
  if (!inquiry.trials.withEdits(edits).mends(inquiry.finding)) return {};
  return "An atomic hands data to another block only with a fence on each side: __threadfence() before the writer's "
         "atomic, and again after the reader's.";
}

std::string barrierAcrossBlocks(const Inquiry& inquiry) {
  if (!isHandOverBetweenBlocks(inquiry)) return {};
  const cuda::Code& code = inquiry.text.code();
  const auto between = betweenAccesses(inquiry);
  if (!between || !code.has(*between, "__syncthreads")) return {};
  for (std::size_t at = between->begin; at < between->end; ++at)
    if (isAtomicCall(code, at)) return {};  // The author knows, and has tried to order the blocks.
  return "__syncthreads() holds only the threads of one block, and these two are in different blocks. Split the kernel "
         "there into two launches.";
}

}  // namespace gridlens::advice
