#include "core/languages/program/recompile.hpp"

#include <fmt/core.h>

#include "core/compiler/recent_cache.hpp"
#include "core/languages/cuda/mangled_name.hpp"
#include "core/languages/program/program.hpp"
#include "core/model/resumption.hpp"

namespace gridlens::program {
namespace {

/// Memory may then hold the addresses of functions, which differ from one compile to the next.
bool hasAddressTables(const ptx::Module& module) {
  return std::ranges::any_of(module.variables,
                             [](const ptx::Variable& variable) { return !variable.relocations.empty(); });
}

Error refusalOf(const LaunchPlan& captured) {
  const Launch& launch = captured.launches.at(0);
  return Error(launch.kernel + " cannot run apart from its program", captured.file, launch.line);
}

std::shared_ptr<const LaunchPlan> withCode(const Source& source, const cuda::Compiled& compiled) {
  auto plan = std::make_shared<LaunchPlan>(*source.captured);
  Launch& launch = plan->launches.at(0);
  const cuda::Kernel* kernel = findTwin(compiled.kernels, &cuda::Kernel::entry, launch.entry);
  if (!kernel) throw refusalOf(*plan);

  launch.entry = kernel->entry;
  plan->source = source.text;
  plan->module = compiled.module;
  plan->userFile = compiled.userFile;
  std::erase_if(plan->arrays, [](const Array& array) { return array.isShared(); });  // They come last.
  for (Array& array : plan->arrays)
    if (const Array* twin =
            array.ptxName.empty() ? nullptr : findTwin(compiled.variables, &Array::ptxName, array.ptxName))
      array.ptxName = twin->ptxName;
  auto resumed = std::make_shared<Resumption>(*plan->resumed);
  resumed->arrays.resize(plan->arrays.size());
  std::ranges::copy_if(compiled.variables, std::back_inserter(plan->arrays), &Array::isShared);
  resumed->arrays.resize(plan->arrays.size());
  plan->resumed = std::move(resumed);
  return plan;
}

std::shared_ptr<const LaunchPlan> recompile(const Source& source, const cuda::HeaderTexts& headers,
                                            const std::stop_token& stop) {
  if (hasAddressTables(*source.captured->module)) throw refusalOf(*source.captured);
  const std::string name = cuda::readSymbolName(source.captured->launches.at(0).entry).qualified;
  return withCode(source, *cuda::compile(source, name.ends_with('>') ? std::vector{name} : std::vector<std::string>(),
                                         stop, headers));
}

/// The whole program is built again, once for all its launches. The result has no kernels if that fails.
std::shared_ptr<const cuda::Compiled> buildAgain(const Source& source, const std::stop_token& stop) {
  struct Rebuilt {
    std::shared_ptr<const ptx::Module> original;  // Keeps the key from being used again.
    cuda::Compiled code;
  };
  static RecentCache<Rebuilt> cache;
  const std::string key = fmt::format("{}", static_cast<const void*>(source.captured->module.get()));
  std::shared_ptr<const Rebuilt> known = cache.find(key);
  if (!known) {
    Rebuilt rebuilt{source.captured->module};
    try {
      HostModule module = std::move(makeHost(source, stop).modules.front());
      rebuilt.code.module = module.module;
      rebuilt.code.userFile = module.userFile;
      rebuilt.code.variables = std::move(module.variables);
      for (const auto& [entry, kernel] : module.kernels) rebuilt.code.kernels.emplace_back().entry = entry;
    } catch (const Error&) {
      rebuilt.code = {};
    }
    known = std::make_shared<const Rebuilt>(std::move(rebuilt));
    cache.add(key, known);
  }
  return {known, &known->code};
}

}  // namespace

std::string identityOf(const std::string& ptxName) {
  const cuda::SymbolName symbol = cuda::readSymbolName(ptxName.substr(0, ptxName.find('#')));
  std::string identity = fmt::format("{}#{}", symbol.qualified, symbol.ordinal);
  for (const std::string& parameter : symbol.parameters.value_or(std::vector<std::string>()))
    identity += ',' + parameter;
  return identity;
}

std::shared_ptr<const LaunchPlan> planOfCapture(const Source& source, const std::stop_token& stop) {
  const LaunchPlan& captured = *source.captured;
  if (trimmed(source.text) != trimmed(captured.source)) return recompile(source, {}, stop);
  try {
    return source.marksSteps || (source.debug && !captured.module->isDebug) ? recompile(source, {}, stop)
                                                                            : source.captured;
  } catch (const Error&) {
    return source.captured;
  }
}

std::shared_ptr<const LaunchPlan> unoptimisedPlanOfCapture(const Source& source, std::vector<std::string>& unchecked,
                                                           const std::stop_token& stop) {
  auto plan = planOfCapture(source, stop);
  if (plan->module->isDebug || hasAddressTables(*plan->module)) return plan;
  plan = withCode(source, *buildAgain(source, stop));
  unchecked.push_back(fmt::format("some unset variables of {}, which cannot be compiled apart from its program",
                                  plan->launches[0].kernel));
  return plan;
}

std::shared_ptr<const LaunchPlan> tappedPlanOfCapture(const Source& source, const std::stop_token& stop,
                                                      std::vector<cuda::ValueTap>& taps) {
  for (const cuda::TapReach reach : {cuda::TapReach::LocalHeaders, cuda::TapReach::OwnFile}) {
    cuda::TappedSource tapped = cuda::addValueTaps(source, reach, stop);
    try {
      auto plan = recompile(tapped.source, tapped.headers, stop);
      taps = std::move(tapped.taps);
      return plan;
    } catch (const Error&) {
      if (tapped.headers.empty()) break;
    }
  }
  return planOfCapture(source, stop);
}

}  // namespace gridlens::program
