#include "core/device/launcher.hpp"

#include <algorithm>
#include <iterator>

#include "core/languages/frontend.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::hosted {

Run Launcher::judge(const Call& call, LaunchPlan captured, const Progress& progress) {
  const auto plan = std::make_shared<LaunchPlan>(std::move(captured));
  m_source.captured = plan;
  if (!plan->isLibrary && m_linesRead.insert(plan->launches[0].line).second)
    std::ranges::move(frontendOf(m_source).checkLaunchText(*plan), std::back_inserter(plan->findings));
  std::optional<Run> run = m_repeats.find(call.request.fingerprint(), plan);
  if (!run)
    m_repeats.add(call.request.fingerprint(),
                  run.emplace(runPlan(m_source, plan, call.options, call.stop, progress, &m_cache)));
  m_source.captured = nullptr;
  return std::move(*run);
}

}  // namespace gridlens::hosted
