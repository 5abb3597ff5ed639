#include <fmt/core.h>

#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/device/hosted_run.hpp"
#include "core/directives/language.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/launch_text.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/translation.hpp"

namespace gridlens::cli {
namespace {

std::string indented(std::string_view lines) {
  std::string text;
  for (const Span line : splitLines(lines)) text += fmt::format("  {}\n", safeForTerminal(line.in(lines)));
  return text;
}

std::string translationsOf(const LaunchSketch& launch, const std::string& notation) {
  const TextStyle style = styleOf(stdout);
  std::string text;
  for (const Translation& each : translate(launch)) {
    if (!notation.empty() && notation != each.key) continue;
    text += fmt::format("{}{}\n{}{}  {}\n", text.empty() ? "" : "\n", style.paint("1", each.name),
                        indented(each.launch), indented(each.index), style.paint("2", each.difference));
    for (const std::string& loss : each.losses)
      text += fmt::format("  {} {}\n", style.paint(Severity::Warning, "Lost:"), loss);
  }
  return text;
}

int printListing(const Source& source) {
  if (languageOf(source.file, source.text) != Language::Asr)
    throw Error("--listing takes LFortran's ASR text", source.file);
  std::string text;
  for (const ListedLine& line : asrFrontend().listing(source))
    text += line.text.empty() ? "\n"
                              : fmt::format("{:>5}  {}\n", line.line > 0 ? std::to_string(line.line) : "",
                                            safeForTerminal(line.text));
  print(text);
  return kExitClean;
}

int translateFile(const Source& source, const Options& options) {
  if (options.listing) return printListing(source);
  const std::size_t launch = options.launch.value_or(0);
  if (isHosted(source)) {
    const HostedRun hosted = runHosted(source, options.run, launch);
    print(translationsOf(sketchOf(hosted.pick(launch).run.plan->launches.front()), options.notation));
    return kExitClean;
  }
  const auto plan = makePlan(source);
  if (launch >= plan->launches.size())
    throw Error(
        fmt::format("there is no launch {}; the experiment has {}, counted from 0", launch, plan->launches.size()),
        source.file);
  print(translationsOf(sketchOf(plan->launches[launch]), options.notation));
  return kExitClean;
}

}  // namespace

int translateCommand(const Options& options) {
  const std::string& given = options.files.back();
  std::error_code missing;
  if (options.listing || hasExperimentExtension(given) || std::filesystem::exists(given, missing))
    return withSource(options, given, [&](const Source& source) { return translateFile(source, options); });
  print(translationsOf(readLaunch(given, options.source.settings), options.notation));
  return kExitClean;
}

}  // namespace gridlens::cli
