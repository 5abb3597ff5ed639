#include "core/queries/judge/optimiser_effects.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/compiler/cpp_tokens.hpp"
#include "core/engine/cpu/backend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/ptx/operands.hpp"

namespace gridlens {
namespace {

constexpr std::uint64_t kThreadsWorthRerunning = 1 << 21;

/// The optimiser adds only loads that it knows to be harmless: from a fixed place in a variable, or of a whole vector.
bool mayBeSpeculated(const ptx::Instruction& instruction, const ptx::Mentions& mentions) {
  if (instruction.opcode != "ld" || instruction.operands.size() < 2 || instruction.has("volatile")) return false;
  if (!instruction.has("shared") && !instruction.has("global")) return false;
  return !instruction.operands[1].name.starts_with('%') ||
         std::ranges::any_of(instruction.operands[0].items,
                             [&](const ptx::Operand& part) { return mentions.at(part.name) == 1; });
}

std::set<int> linesWithSpeculation(const LaunchPlan& plan) {
  std::set<int> lines;
  for (const ptx::Function& function : plan.module->functions) {
    ptx::Mentions mentions;
    for (const ptx::Instruction& instruction : function.body)
      for (const ptx::Operand& operand : instruction.operands) countMentions(operand, mentions);
    int line = 0;
    for (const ptx::Instruction& instruction : function.body) {
      if (const ptx::Location* place = plan.module->placeIn(plan.userFile, instruction.location)) line = place->line;
      if (mayBeSpeculated(instruction, mentions)) lines.insert(line);
    }
  }
  return lines;
}

/// The line of the read that a finding blames, or 0.
int lineOfRead(const Finding& finding) {
  if (finding.kind != FindingKind::Race && finding.kind != FindingKind::UninitializedRead) return 0;
  if (finding.access == AccessKind::Read) return finding.line;
  return finding.other && finding.other->access == AccessKind::Read ? finding.other->line : 0;
}

/// Nothing if there is no unoptimised code, or if it cannot run.
std::optional<Run> runUnoptimised(const Run& run, Source source, const std::stop_token& stop) try {
  source.debug = true;
  auto plan = std::make_shared<LaunchPlan>(*makePlan(source, stop));
  if (plan->module == run.plan->module) return std::nullopt;
  for (std::size_t launch = 0; launch < std::min(plan->launches.size(), run.plan->launches.size()); ++launch) {
    plan->launches[launch].grid = run.plan->launches[launch].grid;
    plan->launches[launch].block = run.plan->launches[launch].block;
  }
  return cpu::execute(plan, run.options, stop);
} catch (const Error&) {
  return std::nullopt;
}

bool differAtMostInLine(const Finding& one, const Finding& other) {
  return keyOf(one).onAnyLine() == keyOf(other).onAnyLine();
}

/// Whether the line has the array's name, or that of a parameter which points to it.
bool namesArray(const LaunchPlan& plan, const Finding& finding, int line) {
  return std::ranges::any_of(tokenizeCpp(lineText(plan.source, line)), [&](const CppToken& token) {
    return token.text == finding.buffer ||
           std::ranges::any_of(plan.launches[*finding.launch].arguments, [&](const Argument& argument) {
             return argument.array == finding.array && argument.name == token.text;
           });
  });
}

bool mayBeMisplaced(const LaunchPlan& plan, const Finding& finding) {
  if (!plan.traits().isCpp || !finding.launch || !finding.array || !finding.access) return false;
  const Launch& launch = plan.launches[*finding.launch];
  if (launch.grid.volume() * launch.block.volume() > kThreadsWorthRerunning) return false;
  return !namesArray(plan, finding, finding.line) || (finding.other && !namesArray(plan, finding, finding.other->line));
}

void correctLines(Run& run, const Run& literal) {
  const auto isAt = [](const Finding& place) {
    return [&place](const Finding& each) { return keyOf(each) == keyOf(place); };
  };
  for (auto finding = run.findings.begin(); finding != run.findings.end();) {
    const Finding* best = nullptr;
    const auto fit = [&](const Finding& real) {
      return std::tuple(isAt(real)(*finding), std::ranges::none_of(run.findings, isAt(real)),
                        real.elements && finding->elements && real.elements->contains(finding->elements->lowest));
    };
    for (const Finding& real : literal.findings) {
      if (differAtMostInLine(real, *finding) && (!best || fit(real) > fit(*best))) best = &real;
    }
    if (!best || !mayBeMisplaced(*run.plan, *finding)) {
      ++finding;
    } else if (const auto twin = std::ranges::find_if(run.findings, isAt(*best));
               twin != run.findings.end() && twin != finding) {
      // The optimiser made two accesses of one, and the unoptimised finding covers both.
      *twin = *best;
      finding = run.findings.erase(finding);
    } else {
      // A race's words name its lines.
      if (finding->other) *finding = *best;
      finding++->line = best->line;
    }
  }
}

}  // namespace

void undoOptimiserEffects(Run& run, const Source& source, const std::stop_token& stop) {
  constexpr std::size_t kMostFindings = 1000;  // Each is held against all the others.
  if (source.debug || run.plan->isLibrary || run.endedEarly || run.findings.size() > kMostFindings) return;
  const std::set<int> lines =
      std::ranges::any_of(run.findings, lineOfRead) ? linesWithSpeculation(*run.plan) : std::set<int>();
  const auto isDoubtful = [&](const Finding& finding) {
    return lineOfRead(finding) != 0 && lines.contains(lineOfRead(finding));
  };
  if (std::ranges::none_of(run.findings,
                           [&](const Finding& each) { return isDoubtful(each) || mayBeMisplaced(*run.plan, each); }))
    return;
  const std::optional<Run> literal = runUnoptimised(run, source, stop);
  if (!literal || literal->endedEarly) return;
  std::erase_if(run.findings, [&](const Finding& finding) {
    return isDoubtful(finding) && std::ranges::none_of(literal->findings, [&](const Finding& real) {
             return differAtMostInLine(real, finding) && lineOfRead(real) != 0;
           });
  });
  correctLines(run, *literal);
}

}  // namespace gridlens
