#include <fmt/core.h>

#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text_edit.hpp"
#include "core/session/runs.hpp"
#include "core/session/sources.hpp"
#include "core/session/translating.hpp"

namespace gridlens::cli {
namespace {

std::string indented(std::string_view lines) {
  std::string text;
  for (const Span line : splitLines(lines)) text += fmt::format("  {}\n", safeForTerminal(line.in(lines)));
  return text;
}

std::string textOf(const std::vector<Translation>& translations, const std::string& notation) {
  const TextStyle style = styleOf(stdout);
  std::string text;
  for (const Translation& each : translations) {
    if (!notation.empty() && notation != each.key) continue;
    text += fmt::format("{}{}\n{}{}  {}\n", text.empty() ? "" : "\n", style.paint("1", each.name),
                        indented(each.launch), indented(each.index), style.paint("2", each.difference));
    for (const std::string& loss : each.losses)
      text += fmt::format("  {} {}\n", style.paint(Severity::Warning, "Lost:"), loss);
  }
  return text;
}

int printListing(const Source& source) {
  const std::vector<ListedLine> listing = session::listingOf(source);
  if (listing.empty()) throw Error("--listing takes LFortran's ASR text", source.file);
  std::string text;
  for (const ListedLine& line : listing)
    text += line.text.empty() ? "\n"
                              : fmt::format("{:>5}  {}\n", line.line > 0 ? std::to_string(line.line) : "",
                                            safeForTerminal(line.text));
  print(text);
  return kExitClean;
}

int translateFile(const Source& source, const Options& options) {
  if (options.listing) return printListing(source);
  announceHostCode(source);
  const auto [plan, launch] = session::findLaunch(source, options.run, options.launch.value_or(0));
  print(textOf(session::translationsOf(plan->launches[launch]), options.notation));
  return kExitClean;
}

}  // namespace

int translateCommand(const Options& options) {
  const std::string& given = options.files.back();
  std::error_code missing;
  if (options.listing || session::hasSourceExtension(given) || std::filesystem::exists(given, missing))
    return withSource(options, given, [&](const Source& source) { return translateFile(source, options); });
  print(textOf(session::translationsOf(given, options.source.settings), options.notation));
  return kExitClean;
}

}  // namespace gridlens::cli
