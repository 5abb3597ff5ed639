#include "core/languages/make_plan.hpp"

#include "core/directives/language.hpp"
#include "core/languages/frontend.hpp"

namespace gridlens {
namespace {

std::shared_ptr<const LaunchPlan> planOf(const Source& source, const std::stop_token& stop,
                                         std::vector<cuda::ValueTap>* taps) {
  throwIfCancelled(stop);
  LaunchPlan plan = frontendOf(source).plan(source, stop, taps);
  if (!source.captured) plan.setLanguage(languageOf(source.file, source.text));
  return std::make_shared<const LaunchPlan>(std::move(plan));
}

}  // namespace

std::shared_ptr<const LaunchPlan> makePlan(const Source& source, const std::stop_token& stop) {
  return planOf(source, stop, nullptr);
}

cuda::TappedPlan makeTappedPlan(Source source, const std::stop_token& stop) {
  // Python's kernels have no taps, and are explained as they were compiled.
  source.debug = source.debug || !traitsOf(languageOf(source.file, source.text)).isPython;
  cuda::TappedPlan tapped;
  tapped.plan = planOf(source, stop, &tapped.taps);
  return tapped;
}

}  // namespace gridlens
