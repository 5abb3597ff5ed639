#include "core/languages/cuda/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/directives/experiment.hpp"
#include "core/languages/cuda/compiled.hpp"
#include "core/languages/cuda/kernel_lookup.hpp"
#include "core/languages/cuda/mangled_name.hpp"
#include "core/languages/cuda/proposal.hpp"

namespace gridlens::cuda {
namespace {

class Planner {
 public:
  Planner(const Source& source, const HeaderTexts& headers, std::stop_token stop)
      : m_source(source), m_stop(std::move(stop)), m_headers(headers) {}

  LaunchPlan plan() {
    Directives directives = parseDirectives(m_source.text, m_source.file, m_source.launches);
    const bool isBare = m_source.launches.empty() ? directives.empty() : parseDirectives(m_source.text).empty();
    if (isBare) directives = propose(directives);
    Experiment experiment = evaluateExperiment(m_source, std::move(directives));

    const std::shared_ptr<const Compiled> compiled = bindLaunches(experiment);
    fillArrays(experiment, m_stop);
    m_plan.file = m_source.file;
    m_plan.source = m_source.text;
    m_plan.module = compiled->module;
    m_plan.userFile = compiled->userFile;
    m_plan.arrays = experiment.buffers;
    m_plan.arrays.insert(m_plan.arrays.end(), compiled->variables.begin(), compiled->variables.end());
    completePlan(m_plan, std::move(experiment));
    m_plan.warnings.insert(m_plan.warnings.end(), compiled->diagnostics.begin(), compiled->diagnostics.end());
    return std::move(m_plan);
  }

 private:
  /// `lines` has the directive that asks for each instance.
  std::shared_ptr<const Compiled> compile(const std::vector<std::string>& instances,
                                          const std::vector<int>& lines) const {
    auto compiled = cuda::compile(m_source, instances, m_stop, m_headers);
    if (compiled->module) return compiled;
    std::vector<Diagnostic> diagnostics = compiled->diagnostics;
    std::ranges::stable_sort(diagnostics, std::greater(), &Diagnostic::severity);
    for (std::size_t i = 0; i < instances.size(); ++i) {
      if (compiled->instanceErrors[i].empty()) continue;
      diagnostics.push_back(
          {fmt::format("cannot launch {}: {}; {}", instances[i], compiled->instanceErrors[i], listKernels(*compiled)),
           m_source.file, lines[i]});
    }
    throw Error(std::move(diagnostics));
  }

  std::shared_ptr<const Compiled> bindLaunches(Experiment& experiment) const {
    syntax::Input input = compilerInput(m_source);
    input.headers = m_headers;
    const auto tree = syntax::parse(input, m_stop);
    std::vector<std::string> instances;
    std::vector<int> lines;
    std::vector<std::optional<std::size_t>> instanceOfLaunch(experiment.launches.size());
    for (std::size_t i = 0; i < experiment.launches.size(); ++i) {
      const auto instance = instanceFor(*tree, experiment, i);
      if (!instance) continue;
      instanceOfLaunch[i] = std::ranges::find(instances, *instance) - instances.begin();
      if (instanceOfLaunch[i] != instances.size()) continue;
      instances.push_back(*instance);
      lines.push_back(experiment.launches[i].line);
    }
    auto compiled = compile(instances, lines);
    if (experiment.launches.empty()) {
      throw Error("no directive launches a kernel: add a line like //@ kernel<<<1, 32>>>(…); " + listKernels(*compiled),
                  m_source.file);
    }
    for (std::size_t i = 0; i < experiment.launches.size(); ++i) {
      Launch& launch = experiment.launches[i];
      const Kernel& kernel = instanceOfLaunch[i] ? kernelOfInstance(*compiled, *instanceOfLaunch[i], launch)
                                                 : findKernel(*compiled, experiment, i);
      if (!kernel.parameters) {
        throw Error(fmt::format("cannot tell the parameter types of {}: declare it without a macro or without extern "
                                "\"C\"",
                                launch.kernel),
                    m_source.file, launch.line);
      }
      launch.entry = kernel.entry;
      bindArguments(experiment, i, *kernel.parameters);
    }
    return compiled;
  }

  const Kernel& kernelOfInstance(const Compiled& compiled, std::size_t instance, const Launch& launch) const {
    const auto kernel = std::ranges::find(compiled.kernels, compiled.instances[instance], &Kernel::entry);
    if (kernel == compiled.kernels.end()) throw Error(launch.kernel + " is not a kernel", m_source.file, launch.line);
    return *kernel;
  }

  /// Directives for a file that has none. `given` holds the launches of --launch, which say what kernels matter.
  Directives propose(const Directives& given) {
    const SourceFiles sources(m_source, m_headers);
    const Outline outline = outlineOf(sources);
    const std::vector<std::string> launched = given.kernels();
    const auto matters = [&](const std::string& name) {
      return launched.empty() || std::ranges::any_of(launched, [&](const std::string& written) {
               return namesEntity(withoutTemplateArguments(written), withoutTemplateArguments(name));
             });
    };
    std::vector<std::string> instances;
    std::ranges::copy_if(launched, std::back_inserter(instances), [](const auto& name) { return name.ends_with('>'); });
    if (instances.empty()) {
      std::ranges::copy_if(proposeInstances(sources, outline), std::back_inserter(instances), matters);
    }
    const auto compiled = compile(instances, std::vector<int>(instances.size()));

    std::vector<Kernel> kernels;
    for (Kernel kernel : compiled->kernels) {
      const auto instance = std::ranges::find(compiled->instances, kernel.entry);
      if (instance != compiled->instances.end()) kernel.name = instances[instance - compiled->instances.begin()];
      if (matters(kernel.name)) kernels.push_back(std::move(kernel));
    }
    if (kernels.empty()) kernels = compiled->kernels;
    const SourceConstants constants =
        findSourceConstants(m_source.text, m_source.file, m_source.defines, m_source.includeFolders);
    m_plan.proposal = proposeDirectives(sources, outline, *compiled, kernels, constants);
    if (m_plan.proposal.empty() && launched.empty()) {
      throw Error("there are no //@ directives, and no launch can be proposed: " + listKernels(*compiled),
                  m_source.file);
    }
    warnOfMain(*compiled->tree);
    return withoutLines(parseDirectives(m_plan.proposal, m_source.file, m_source.launches));
  }

  /// Proposed directives are on no line of the file.
  static Directives withoutLines(Directives directives) {
    for (DirectiveLine& constant : directives.constants) constant.line = 0;
    for (DirectiveLine& buffer : directives.buffers) buffer.line = 0;
    for (DirectiveLine& launch : directives.launches) launch.line = 0;
    return directives;
  }

  void warnOfMain(const syntax::Tree& tree) {
    for (const syntax::Node* function : tree.functions()) {
      if (function->qualifiedName() != "main") continue;
      m_plan.warnings.push_back(
          {"host code is not run: the kernels get proposed buffers and launches, not those of "
           "main; write //@ directives to choose them",
           m_source.file, function->file == 0 ? function->line : 0, 0, Severity::Warning});
    }
  }

  const Source& m_source;
  std::stop_token m_stop;
  const HeaderTexts& m_headers;
  LaunchPlan m_plan;
};

}  // namespace

LaunchPlan makePlan(const Source& source, const std::stop_token& stop, std::vector<Note>* notes) {
  const auto plain = [&] { return Planner(source, {}, stop).plan(); };
  if (notes == nullptr) return plain();
  // A proposal reads the kernel's text, and must be the one that the user's own text gets.
  const std::string proposal = parseDirectives(source.text).empty() ? plain().proposal : "";
  // A library among the local headers may hold C++ that notes would break.
  for (const NoteReach reach : {NoteReach::LocalHeaders, NoteReach::OwnFile}) {
    NotedSource noted = addNotes(source, reach, stop);
    noted.source.text += '\n' + proposal;
    try {
      LaunchPlan plan = Planner(noted.source, noted.headers, stop).plan();
      *notes = std::move(noted.notes);
      return plan;
    } catch (const Error&) {
      if (noted.headers.empty()) break;
    }
  }
  // Either the source is at fault, and this says how, or the notes are, and the indices go without formulas.
  return plain();
}

}  // namespace gridlens::cuda
