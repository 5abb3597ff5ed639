#include "core/languages/make_plan.hpp"

#include <fmt/core.h>

#include "core/directives/language.hpp"
#include "core/languages/asr/plan.hpp"
#include "core/languages/cuda/plan.hpp"
#include "core/languages/cudalink/plan.hpp"
#include "core/languages/program/recompile.hpp"
#include "core/languages/python/triton_plan.hpp"

namespace gridlens {
namespace {

LaunchPlan planIn(Language language, const Source& source, const std::stop_token& stop,
                  std::vector<cuda::Note>* notes) {
  LaunchPlan plan = [&] {
    if (language == Language::Cuda) return cuda::makePlan(source, stop, notes);
    if (language == Language::CudaLink) return cudalink::makePlan(source, stop, notes);
    if (language == Language::Asr) return asr::makePlan(source, stop, notes);
    if (language == Language::Triton) return python::planTriton(source, stop);
    throw Error(fmt::format("{} cannot be read", vocabularyOf(language).name), source.file);
  }();
  plan.setLanguage(language);
  return plan;
}

}  // namespace

std::shared_ptr<const LaunchPlan> makePlan(const Source& source, const std::stop_token& stop) {
  throwIfCancelled(stop);
  if (source.captured) return program::planOfCapture(source, stop);
  LaunchPlan plan = planIn(languageOf(source.file, source.text), source, stop, nullptr);
  if (!source.debug) {
    Source unoptimised = source;
    unoptimised.debug = true;
    plan.makeUnoptimised = [unoptimised](const std::stop_token& later) { return *makePlan(unoptimised, later); };
  }
  return std::make_shared<const LaunchPlan>(std::move(plan));
}

cuda::NotedPlan makeNotedPlan(Source source, const std::stop_token& stop) {
  if (source.captured) return program::notedPlanOfCapture(std::move(source), stop);
  const Language language = languageOf(source.file, source.text);
  if (language == Language::Triton) return {makePlan(source, stop)};
  source.debug = true;
  std::vector<cuda::Note> notes;
  LaunchPlan plan = planIn(language, source, stop, &notes);
  return {std::make_shared<const LaunchPlan>(std::move(plan)), std::move(notes)};
}

}  // namespace gridlens
