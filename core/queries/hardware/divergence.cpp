#include "core/queries/hardware/divergence.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "core/engine/replay.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/explain/thread_trace.hpp"

namespace gridlens {
namespace {

class ConditionWatcher final : public Observer {
 public:
  explicit ConditionWatcher(const cuda::TappedPlan& tapped) : counts(tapped.plan->launches.size()), m_tapped(tapped) {}

  std::vector<Divergence> counts;

  void launchStarted(std::size_t launch) override {
    m_launch = launch;
    m_divergent.clear();
    m_timesAt.clear();
  }
  void blockStarted(std::uint64_t /*block*/) override {
    const auto threads = static_cast<std::uint64_t>(m_tapped.plan->launches[m_launch].block.volume());
    counts[m_launch].warps += (threads + kWarpSize - 1) / kWarpSize;
  }
  void blockFinished(std::uint64_t block) override { m_divergent.erase(block); }
  bool tracesSteps() const override { return true; }
  LaneMask tracedLanes(WarpId /*warp*/) const override { return ~LaneMask{0}; }

  void stepped(const TracedStep& step) override {
    const ptx::Instruction& instruction = step.function->body[step.instruction];
    if (!explaining::isTap(instruction) || step.lanes == 0) return;
    const auto read = [&](const ptx::Operand& operand, unsigned lane) {
      return operand.bits + (operand.name.empty() ? 0 : step.read(operand.name, lane).value_or(0));
    };
    const std::size_t number = explaining::tapNumberIn(read(instruction.operands[2], std::countr_zero(step.lanes)));
    if (number >= m_tapped.taps.size() || m_tapped.taps[number].kind != cuda::ValueTap::Kind::Guard) return;
    LaneMask agreeing = 0;
    for (const unsigned lane : EachLane{step.lanes})
      if (read(instruction.operands[1], lane) != 0) agreeing |= laneBit(lane);
    if (agreeing == 0 || agreeing == step.lanes) return;

    Divergence& count = counts[m_launch];
    if (m_divergent[step.warp.block].insert(step.warp.firstThread).second) ++count.divergentWarps;
    const int line = m_tapped.taps[number].line;
    if (++m_timesAt[line] > m_timesAt[count.worstLine]) count.worstLine = line;
  }

 private:
  const cuda::TappedPlan& m_tapped;
  std::size_t m_launch = 0;
  std::map<std::uint64_t, std::set<std::uint32_t>> m_divergent;  // The first threads of warps, by block under way.
  std::map<int, std::uint64_t> m_timesAt;                        // By line.
};

}  // namespace

std::vector<Divergence> countDivergence(const Run& run, const Source& source, int askedAt,
                                        const std::stop_token& stop) {
  if (!run.plan->traits().isCpp) throw Error("divergent warps are counted only in CUDA C++", source.file, askedAt);
  const cuda::TappedPlan tapped = makeTappedPlan(source, stop);
  if (tapped.taps.empty() &&
      std::ranges::any_of(run.launches, [](const LaunchResult& each) { return !each.arraysWritten.empty(); }))
    throw Error("divergent warps cannot be counted, since the conditions of this code cannot be followed", source.file,
                askedAt);
  LaunchPlan plan = *tapped.plan;
  for (std::size_t number = 0; number < plan.launches.size(); ++number) {  // The run's tuples may have been changed.
    plan.launches[number].grid = run.plan->launches[number].grid;
    plan.launches[number].block = run.plan->launches[number].block;
  }
  RunOptions options = run.options;
  if (!run.partial) options.schedule.reset();  // A shuffled schedule parts lanes that a GPU keeps together.
  options.maxSteps = std::max(options.maxSteps, RunOptions().maxSteps);  // This code takes many more.
  const cuda::TappedPlan shaped{std::make_shared<const LaunchPlan>(std::move(plan)), tapped.taps};
  ConditionWatcher watcher(shaped);
  replay(*shaped.plan, options, watcher, stop);
  return std::move(watcher.counts);
}

}  // namespace gridlens
