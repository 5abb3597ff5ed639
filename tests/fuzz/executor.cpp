#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/engine/replay.hpp"
#include "core/languages/cuda/probes.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/report.hpp"
#include "tests/fuzz/targets.hpp"

namespace gridlens::fuzz {
namespace {

constexpr std::uint64_t kElements = 300;
constexpr std::uint64_t kSteps = 3000;

/// A parameter of 8 bytes gets a buffer, of each role in turn. Any other gets a small number.
Argument argumentFor(const ptx::Variable& parameter, LaunchPlan& plan) {
  Argument argument{.name = parameter.name};
  if (parameter.bytes != sizeof(void*)) {
    argument.bytes.resize(parameter.bytes);
    if (!argument.bytes.empty()) argument.bytes.front() = std::byte{37};
    return argument;
  }
  const std::size_t number = plan.arrays.size();
  const auto role = std::array{Role::None, Role::Out, Role::In}[number % 3];
  auto contents = std::make_shared<Bytes>(4 * kElements);
  for (std::uint32_t at = 0; at < kElements; ++at)
    contents->as<std::uint32_t>()[at] = at % 7 == 6 ? at * 0x9E3779B9U : at;
  plan.arrays.push_back({.name = "buffer" + std::to_string(number),
                         .role = role,
                         .type = {Scalar::U32, 4, "unsigned"},
                         .shape = {kElements},
                         .contents = role == Role::Out ? nullptr : std::move(contents),
                         .startsUninitialized = role == Role::Out});
  argument.array = number;
  return argument;
}

}  // namespace

void runModule(std::string_view input) {
  ptx::Module module = ptx::parse(std::string(input));
  const auto entry =
      std::ranges::find_if(module.functions, [](const auto& each) { return each.isEntry && each.isDefined; });
  if (entry == module.functions.end() || input.size() < 5) return;
  for (const ptx::Variable& parameter : entry->parameters)
    if (parameter.bytes > kElements) return;

  const auto choice = [&](std::size_t which) { return static_cast<unsigned char>(input[2 + which]); };
  const auto plan = std::make_shared<LaunchPlan>();
  Launch launch{.kernel = "kernel",
                .entry = entry->name,
                .grid = {1U + choice(0) % 3U},
                .block = {1U + choice(1) % 48U, 1U + choice(0) / 3U % 2U},
                .sharedBytes = 256};
  for (const ptx::Variable& parameter : entry->parameters) launch.arguments.push_back(argumentFor(parameter, *plan));
  plan->launches.push_back(std::move(launch));
  syntax::Tree noSource;
  noSource.nodes.emplace_back();
  cuda::Compiled compiled;
  cuda::Probes(noSource).read(module, compiled);
  plan->arrays.insert(plan->arrays.end(), compiled.variables.begin(), compiled.variables.end());
  plan->module = std::make_shared<const ptx::Module>(std::move(module));

  RunOptions options{.backend = Backend::Cpu, .jobs = 1, .maxSteps = kSteps};
  if (choice(2) % 2 == 1) options.schedule = choice(2);
  const std::string report = jsonReport(runPlan({.debug = true}, plan, options));
  if (choice(2) % 4 >= 2) return;
  Observer nobody;
  replay(*plan, options, nobody);
  options.jobs = 2;
  if (const std::string other = jsonReport(runPlan({.debug = true}, plan, options)); other != report)
    throw std::logic_error("the report depends on the number of cores:\n" + report + other);
}

}  // namespace gridlens::fuzz
