#include <fmt/core.h>

#include <algorithm>

#include "core/advice/rules/rules.hpp"
#include "core/directives/python_text.hpp"

namespace gridlens::advice {
namespace {

using Tokens = std::vector<CppToken>;

/// The text of a finding's line, and what is written there.
class Line {
 public:
  Line(const Finding& finding, const LaunchPlan& plan) {
    const std::vector<Span> lines = splitLines(plan.source);
    if (finding.line < 1 || static_cast<std::size_t>(finding.line) > lines.size()) return;
    m_text = lines[finding.line - 1].in(plan.source);
    m_tokens = tokenizePythonLine(m_text);
  }

  bool has(std::string_view word) const { return std::ranges::count(m_tokens, word, &CppToken::text) != 0; }

  /// What stands between the commas of each `name[…]` or `name(…)`.
  std::vector<std::vector<std::string_view>> listsAfter(std::string_view name, std::string_view opener) const {
    std::vector<std::vector<std::string_view>> lists;
    for (std::size_t open = 1; open < m_tokens.size(); ++open) {
      const std::size_t close = closingToken(m_tokens, open);
      if (m_tokens[open - 1].text != name || m_tokens[open].text != opener || close == m_tokens.size()) continue;
      auto& items = lists.emplace_back();
      for (std::size_t at = open + 1, before = open; at <= close; ++at) {
        if (m_tokens[at].text == "(" || m_tokens[at].text == "[") at = closingToken(m_tokens, at);
        if (at != close && m_tokens[at].text != ",") continue;
        items.push_back(trimmed(Span{m_tokens[before].end(), m_tokens[at].offset}.in(m_text)));
        before = at;
      }
    }
    return lists;
  }

 private:
  std::string_view m_text;
  Tokens m_tokens;
};

std::string numbaGuard(const Finding& finding, const Line& line) {
  const auto subscripts = line.listsAfter(finding.buffer, "[");
  if (subscripts.size() != 1 || line.has(":"))
    return "Numba checks no bounds on a GPU: compare each index with the size of its axis before this line.";
  std::string test;
  for (std::size_t axis = 0; axis < subscripts[0].size(); ++axis) {
    const std::string_view index = subscripts[0][axis];
    if (index.find_first_not_of("-0123456789") == std::string_view::npos) continue;
    test += fmt::format("{}{}{} < {}.shape[{}]", test.empty() ? "" : " and ",
                        index.find('-') == std::string_view::npos ? "" : "0 <= ", index, finding.buffer, axis);
  }
  if (test.empty()) return "Numba checks no bounds on a GPU, and indices count from 0.";
  return fmt::format("Numba checks no bounds on a GPU. Guard every axis: if {}:", test);
}

bool staysInBlock(const Finding& finding) {
  return finding.other && finding.other->thread.block == finding.first->block;
}

std::string numbaHint(const Finding& finding, const Line& line, const std::optional<Array>& array) {
  const bool isShared = array && array->isShared();
  switch (finding.kind) {
    case FindingKind::OutOfBounds:
      if (!array || array->kind != ArrayKind::DynamicShared) return numbaGuard(finding, line);
      return "Its size comes from the launch, in bytes and after the stream: kernel[griddim, blockdim, 0, bytes].";
    case FindingKind::Race:
      if (finding.other->line != finding.line && staysInBlock(finding))
        return "Put cuda.syncthreads() between the two lines, where every thread of the block reaches it.";
      return line.has("+=") && !isShared
                 ? fmt::format("+= is a read and then a write: use cuda.atomic.add({}, index, value).", finding.buffer)
                 : "";
    case FindingKind::UninitializedRead:
      return isShared ? "cuda.shared.array holds rubbish at first: fill it, then call cuda.syncthreads()."
                      : "cuda.device_array holds rubbish at first: use cuda.to_device(np.zeros(…)).";
    case FindingKind::Unwritten: return "If the grid is too small, round it up: (n + threads - 1) // threads.";
    case FindingKind::BarrierDivergence: return "Every thread of the block must reach the same cuda.syncthreads().";
    default: return {};
  }
}

std::string tritonHint(const Finding& finding, const Line& line) {
  const bool isRead = finding.access == AccessKind::Read;
  switch (finding.kind) {
    case FindingKind::OutOfBounds: {
      const auto calls = line.listsAfter(isRead ? "load" : "store", "(");
      const auto hasNoMask = [&](const auto& arguments) { return arguments.size() == (isRead ? 1 : 2); };
      if (std::ranges::none_of(calls, hasNoMask))
        return fmt::format("The mask must be false for every offset outside {}.", finding.buffer);
      return fmt::format("This {} has no mask, so a program touches its whole tile: pass mask=offsets < size.",
                         isRead ? "tl.load" : "tl.store");
    }
    case FindingKind::Race:
      return staysInBlock(finding)
                 ? "The threads of a program are not in step: put tl.debug_barrier() between a store and a load of it."
                 : "Programs run in no order: give each its own offsets with tl.program_id, or use tl.atomic_add.";
    case FindingKind::Unwritten:
      return "Either a mask leaves them out or there are too few programs: round the grid up with triton.cdiv.";
    default: return {};
  }
}

}  // namespace

Remedies numbaMistake(const Suspect& suspect, const Finding& finding) {
  return {{.hint = numbaHint(finding, Line(finding, suspect.plan), suspect.arrayOf(finding)), .proof = Proof::Evident}};
}

Remedies tritonMistake(const Suspect& suspect, const Finding& finding) {
  return {{.hint = tritonHint(finding, Line(finding, suspect.plan)), .proof = Proof::Evident}};
}

}  // namespace gridlens::advice
