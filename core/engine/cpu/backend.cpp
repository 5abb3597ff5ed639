#include "core/engine/cpu/backend.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/engine/checks/wording.hpp"
#include "core/engine/cpu/checked_launch.hpp"
#include "core/engine/cpu/lower.hpp"
#include "core/engine/cpu/reporting.hpp"
#include "core/engine/cpu/runtime/worker.hpp"
#include "core/model/resumption.hpp"

namespace gridlens::cpu {

std::optional<LaunchRefusal> refusalOf(const LaunchPlan& plan, const Launch& launch, const Program& program,
                                       const DeviceProfile& device) {
  const auto size = [](const auto& axes) {
    return axes ? std::optional(Dim3{(*axes)[0], (*axes)[1], (*axes)[2]}) : std::nullopt;
  };
  const ptx::Function& kernel = *program.entry->source;
  // Such a compiler opts in to whatever its kernel needs.
  const auto optedIn = plan.traits().managesSharedMemory ? std::optional(launch.sharedBytes)
                       : plan.resumed                    ? plan.resumed->dynamicSharedLimit
                                                         : std::nullopt;
  return checkLaunch(device, launch.grid, launch.block, launch.sharedBytes,
                     {program.staticSharedBytes, size(kernel.maxThreads), size(kernel.requiredThreads), optedIn});
}

bool isEmptyGrid(const Launch& launch) { return launch.traits().allowsEmptyGrid && launch.grid.volume() == 0; }

void addFindings(Run& run, const Layout& layout, std::size_t launch, std::vector<Finding> findings) {
  const LaunchPlan& plan = *run.plan;
  // Once threads are out of step, some also leave early; that is no second mistake.
  const auto isDivergence = [](Severity severity) {
    return [severity](const Finding& finding) {
      return finding.kind == FindingKind::BarrierDivergence && finding.severity == severity;
    };
  };
  if (std::ranges::any_of(findings, isDivergence(Severity::Error)))
    std::erase_if(findings, isDivergence(Severity::Warning));
  for (Finding& finding : findings) {
    Array array;
    if (finding.array && *finding.array < plan.arrays.size()) {
      array = arrayInLaunch(plan, *finding.array, launch);
    } else if (finding.array == kLocalArray) {
      array = {.name = "(local)"};
      finding.array.reset();
    } else if (finding.array) {
      const Allocation& allocation = layout.allocations()[*finding.array];
      array = {.name = allocation.name, .shape = {allocation.bytes}};
      finding.array.reset();
    }
    finding.launch = launch;
    finding.buffer = array.name;
    putIntoWords(finding, plan.launches[launch], array);
    run.findings.push_back(std::move(finding));
  }
}

void keepArrays(Run& run, const Layout& layout, const DeviceMemory& memory) {
  for (std::size_t number = 0; number < run.plan->arrays.size(); ++number) {
    const Array& array = run.plan->arrays[number];
    ArrayState state = memory.arrays[number];
    if (!state.contents && !array.isShared())
      state.contents = std::make_shared<Bytes>(std::max(array.bytes(), layout.allocations()[number].bytes));
    if (!state.written && array.role == Role::Out) state.written = std::make_shared<Bytes>(array.elements());
    if (array.role != Role::Out) state.written = nullptr;
    run.arrays.push_back(std::move(state));
  }
}

namespace {

std::shared_ptr<const Resumption> stateLeft(const LaunchPlan& plan, DeviceMemory& memory) {
  auto left = std::make_shared<Resumption>(*plan.resumed);
  for (std::size_t number = 0; number < left->arrays.size(); ++number)
    left->arrays[number].written = memory.arrays[number].written;
  if (memory.heap.usedBytes() > 0) left->heap = std::make_shared<const HeapContents>(std::move(memory.heap).contents());
  return left;
}

}  // namespace

Run execute(std::shared_ptr<const LaunchPlan> sharedPlan, const RunOptions& options, const std::stop_token& stop,
            const Progress& progress) {
  Run run{.plan = std::move(sharedPlan), .options = options, .backend = Backend::Cpu};
  const LaunchPlan& plan = *run.plan;
  const Layout layout(plan);
  DeviceMemory memory(plan, layout);
  run.launches.resize(plan.launches.size());
  OutputBudget output;
  for (std::size_t number = 0; number < plan.launches.size() && !run.endedEarly; ++number) {
    const Launch& launch = plan.launches[number];
    if (isEmptyGrid(launch)) continue;
    const Program program = lower(plan, launch, layout, *options.device, false);
    if (const auto refusal = refusalOf(plan, launch, program, *options.device)) {
      run.findings.push_back(
          {.kind = FindingKind::InvalidLaunch, .launch = number, .line = launch.line, .message = refusal->reason});
      run.endedEarly = true;
      break;
    }
    Progress ofLaunch;
    if (progress) ofLaunch = [&](double share) { progress((number + share) / plan.launches.size()); };
    const LaunchJob job{plan, launch, layout, program, options, memory, BlockOrder(launch.grid, options), stop};
    LaunchOutcome outcome = runChecked(job, memory, ofLaunch);
    output.spendOn(outcome.result.printed);
    run.launches[number] = std::move(outcome.result);
    run.endedEarly = outcome.endsRun;
    run.partial |= job.order.isPartial();
    addFindings(run, layout, number, std::move(outcome.findings));
  }
  keepArrays(run, layout, memory);
  if (plan.resumed) run.left = stateLeft(plan, memory);

  run.checks = run.partial ? findingKinds({FindingKind::Unwritten, FindingKind::WrongResult}) : findingKinds();
  return run;
}

void replay(const LaunchPlan& plan, const RunOptions& options, Observer& observer, const std::stop_token& stop) {
  const Layout layout(plan);
  DeviceMemory memory(plan, layout);
  for (std::size_t number = 0; number < plan.launches.size(); ++number) {
    const Launch& launch = plan.launches[number];
    if (isEmptyGrid(launch)) continue;
    const Program program = lower(plan, launch, layout, *options.device, observer.tracesSteps());
    if (refusalOf(plan, launch, program, *options.device)) return;
    observer.launchStarted(number);
    LaunchState state({plan, launch, layout, program, options, memory, BlockOrder(launch.grid, options), stop},
                      observer);
    if (!Worker(state).runUntilEnded()) return;
    state.commit(memory);
  }
}

}  // namespace gridlens::cpu
