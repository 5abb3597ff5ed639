#include <fmt/core.h>

#include <algorithm>

#include "core/advice/causes.hpp"
#include "core/advice/fix/proposals.hpp"
#include "core/base/notation.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kFindingsAsked = 3;

/// A cause that the hints try out with an edit fit to keep.
struct Cause {
  std::string (*find)(const Inquiry&);
  const char* words;
};

constexpr std::array kCauses{
    Cause{argumentsSwapped, "Swap the two arguments"},
    Cause{wrongPosition, "Work the thread's place out as blockIdx * blockDim + threadIdx"},
    Cause{wrongStride, "Step over all the threads of the grid"},
    Cause{wrongPitch, "Multiply the row by the length of a row"},
    Cause{axesSwapped, "Swap x and y in the kernel"},
    Cause{subscriptsSwapped, "Swap x and y in the index"},
};

bool namesAxisOf(const cuda::Code& code, std::size_t at, std::string_view builtIn, int axis) {
  return code[at] == builtIn && code[at + 2] == std::string(1, axisName(axis));
}

/// `n - i` for `n - 1 - i`
void mirrorWithinEnd(const Suspect& suspect, Proposals& proposals) {
  const FunctionText& text = suspect.kernel;
  const cuda::Code& code = text.code();
  for (const Subscript& access : text.subscripts()) {
    const auto isJustPastEnd = [&](const Finding& finding) {
      return finding.kind == FindingKind::OutOfBounds && finding.array == text.arrayNamed(access.name) &&
             finding.elements && finding.elements->highest == text.valueOf(access.index, ThreadId{});
    };
    if (std::ranges::none_of(suspect.findings, isJustPastEnd)) continue;
    for (const TokenRange part : text.feeding(access.index)) {
      const std::size_t minus = part.begin + (code[part.begin + 1] == "." ? 3 : 1);
      if (minus + 1 < part.end && code[minus] == "-" && text.dependsOn({minus + 1, part.end}, "threadIdx"))
        proposals.push_back({fmt::format("Count down from {} - 1", code.spell({part.begin, minus})),
                             {text.replace({minus, minus + 1}, "- 1 -")}});
    }
  }
}

}  // namespace

Proposals correctIndex(const Suspect& suspect) {
  if (!suspect.hasMisindexing()) return {};
  Proposals proposals;
  mirrorWithinEnd(suspect, proposals);
  const LaunchPlan& plan = *suspect.run.plan;
  Trials trials(suspect.run, suspect.source, suspect.stop);
  for (const Finding& finding : std::span(suspect.findings).first(std::min(kFindingsAsked, suspect.findings.size()))) {
    const FunctionText text(suspect.sources, suspect.outline, suspect.experiment, plan, suspect.launch, finding.line);
    const auto array =
        finding.array ? std::optional(arrayInLaunch(plan, *finding.array, suspect.launchIndex)) : std::nullopt;
    const Inquiry inquiry{suspect.run, suspect.experiment, finding, suspect.launchIndex, suspect.launch, array, text,
                          trials};
    for (const auto& [find, words] : kCauses) {
      const bool isBorneOut = !find(inquiry).empty();
      const auto trial = trials.takeLatest();
      if (isBorneOut && trial) proposals.push_back({words, trial->edits()});
    }
  }
  return proposals;
}

Proposals countBlocksIn(const Suspect& suspect) {
  const FunctionText& text = suspect.kernel;
  const cuda::Code& code = text.code();
  // In shared memory, threadIdx alone is the right index.
  if (!suspect.hasMisindexing() || code.has(text.body(), "__shared__")) return {};
  Proposal proposal{"Count the blocks before this one into the index"};
  const bool isOneBlockKernel = !code.has(text.body(), "blockIdx");
  for (int axis = 0; axis < 3; ++axis) {
    TextEdits edits;
    bool usesBlock = !isOneBlockKernel && suspect.launch.grid[axis] == 1;
    for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
      usesBlock = usesBlock || namesAxisOf(code, at, "blockIdx", axis);
      if (!namesAxisOf(code, at, "threadIdx", axis)) continue;
      const bool standsAlone = isAmong(code[at - 1], "= [") && isAmong(code[at + 3], "; , ]");
      const std::string position = fmt::format("blockIdx.{0} * blockDim.{0} + threadIdx.{0}", axisName(axis));
      edits.push_back(text.replace({at, at + 3}, standsAlone ? position : "(" + position + ")"));
    }
    if (!usesBlock) proposal.edits.insert(proposal.edits.end(), edits.begin(), edits.end());
  }
  return suspect.launch.grid.volume() > 1 ? Proposals{proposal} : Proposals{};
}

}  // namespace gridlens::advice
