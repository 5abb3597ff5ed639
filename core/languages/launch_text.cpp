#include "core/languages/launch_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"
#include "core/base/words.hpp"
#include "core/directives/experiment.hpp"
#include "core/languages/written/written_launch.hpp"

namespace gridlens {
namespace {

bool isNameCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The names of --set, then those that the text assigns.
Experiment namesOf(const written::WrittenLaunch& launch, const std::vector<std::string>& settings) {
  std::string constants;
  written::Definitions definitions = launch.definitions;
  for (const std::string& setting : settings) {
    constants += "//@ " + setting + "\n";
    definitions.erase(std::string(trimmed(std::string_view(setting).substr(0, setting.find('=')))));
  }
  const auto evaluated = [&](std::string_view before, std::string_view after) {
    try {
      return evaluateExperiment({.text = constants});
    } catch (const Error& error) {
      throw Error(fmt::format("{}{}{}", before, error.diagnostics().front().message, after));
    }
  };
  evaluated("in --set: ", "");
  for (const written::Constant& constant :
       written::constantsFor({launch.grid.value, launch.block.value, launch.sharedBytes.value}, definitions))
    if (!constant.value.empty()) constants += constant.directive();
  return evaluated("", "; --set NAME=VALUE gives a name its value");
}

Dim3 sizeOf(const Experiment& names, const written::Part& part, std::string_view what) {
  if (const auto plain = parseDim3(part.text)) return *plain;
  Tuple axes{1, 1, 1};
  try {
    const std::string_view text = part.value.empty() ? part.text : part.value;
    const Value value = names.valueOf(text.substr(text.starts_with("cover(") ? text.find('(') : 0));
    if (const auto* real = std::get_if<double>(&value))
      axes[0] = std::abs(*real) < 0x1p62 ? static_cast<std::int64_t>(*real) : -1;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) axes[0] = *integer;
    if (const auto* tuple = std::get_if<Tuple>(&value)) axes = *tuple;
  } catch (const Error& error) {
    throw Error(fmt::format("in the {} '{}': {}; --set NAME=VALUE gives a name its value", what, part.text,
                            error.diagnostics().front().message));
  }
  if (std::ranges::min(axes) < 0) throw Error(fmt::format("the {} '{}' is negative", what, part.text));
  return {static_cast<std::uint64_t>(axes[0]), static_cast<std::uint64_t>(axes[1]),
          static_cast<std::uint64_t>(axes[2])};
}

}  // namespace

LaunchSketch readLaunch(std::string_view text, const std::vector<std::string>& settings) {
  using written::Notation;
  text = trimmed(text);
  for (const std::string_view marker : {"//@", "#@", ";@"})
    if (text.starts_with(marker)) text.remove_prefix(marker.size());
  std::vector<written::WrittenLaunch> launches;
  try {
    launches = written::findLaunches(text);
  } catch (const Error& error) {
    throw Error(error.diagnostics().front().message);
  }
  if (launches.empty())
    throw Error(fmt::format(
        "'{}' is neither a file nor a launch such as 'add<<<4, 256>>>(a, n)' or 'add[4, 256](a, n)'", text));
  const written::WrittenLaunch& launch = launches.front();
  if (launch.grid.text.empty() && launch.notation == Notation::CudaLink)
    throw Error("this call has no thread count, so its lists decide the grid: translate the snippet's file");

  const Experiment names = namesOf(launch, settings);
  LaunchSketch sketch{.kernel = launch.kernel,
                      .grid = sizeOf(names, launch.grid, "grid"),
                      .block = sizeOf(names, launch.block, "block"),
                      .isTiled = launch.notation == Notation::Triton};
  if (sketch.block.volume() == 0) throw Error("the block has no threads");
  if (launch.grid.value.starts_with("cover(")) {
    sketch.extent = sketch.grid;
    sketch.grid = ceilingGrid(sketch.grid, sketch.block);
  }
  if (launch.notation == Notation::CudaLink) sketch.grid.z = 1;
  if (sketch.grid.volume() == 0) throw Error("the grid has no blocks");
  if (!launch.sharedBytes.text.empty()) sketch.sharedBytes = sizeOf(names, launch.sharedBytes, "shared size").x;
  std::string templateArguments;
  for (const written::Part& argument : launch.templateArguments) appendListed(templateArguments, argument.text);
  if (!templateArguments.empty()) sketch.kernel += '<' + templateArguments + '>';
  for (const written::Part& argument : launch.arguments) sketch.arguments.push_back(argument.text);
  return sketch;
}

LaunchSketch sketchOf(const Launch& launch) {
  LaunchSketch sketch{launch.kernel, launch.grid, launch.block, launch.sharedBytes, launch.extent};
  sketch.isTiled = !launch.traits().hasThreads;
  // A front end may pass one array as several parameters, or add some of its own.
  for (const Argument& argument : launch.arguments)
    if (!argument.name.empty() && std::ranges::all_of(argument.name, isNameCharacter) &&
        std::ranges::count(sketch.arguments, argument.name) == 0)
      sketch.arguments.push_back(argument.name);
  if (!sketch.isTiled) return sketch;
  sketch.sharedBytes = 0;  // The compiler's own.
  for (const auto& [name, value] : launch.constants)
    if (!name.starts_with("num_") && std::ranges::count(sketch.arguments, name) == 0)
      sketch.arguments.push_back(fmt::format("{}={}", name, value));
  return sketch;
}

}  // namespace gridlens
