#include "core/languages/cuda/generated.hpp"

#include <algorithm>
#include <charconv>

namespace gridlens::cuda {
namespace {

/// The user's line for each line of the generated text, counting from 1. 0 stays 0.
std::vector<int> userLines(std::string_view text) {
  constexpr std::string_view kDirective = "#line ";
  std::vector<int> lines{0};
  int next = 1;
  for (const Span span : splitLines(text)) {
    const std::string_view line = span.in(text);
    lines.push_back(next++);
    if (line.starts_with(kDirective)) std::from_chars(line.data() + kDirective.size(), line.data() + line.size(), next);
  }
  return lines;
}

}  // namespace

std::shared_ptr<const Compiled> compileGenerated(const Source& generated, const std::stop_token& stop) {
  auto compiled = compile(generated, {}, stop);
  if (compiled->module) return compiled;
  std::vector<Diagnostic> diagnostics = compiled->diagnostics;
  std::ranges::stable_sort(diagnostics, std::greater(), &Diagnostic::severity);
  const std::vector<int> lines = userLines(generated.text);
  for (Diagnostic& diagnostic : diagnostics) {
    // An error in a header is put at its #include, which was counted without the #line directives.
    if (diagnostic.message.starts_with("in ") && diagnostic.line < std::ssize(lines))
      diagnostic.line = lines[diagnostic.line];
  }
  throw Error(std::move(diagnostics));
}

std::shared_ptr<const Compiled> compileWithTaps(const Source& generated, std::vector<ValueTap>& taps,
                                                const std::stop_token& stop) {
  TappedSource tapped =
      addValueTaps(generated, generated.tapsConditions ? TapReach::LocalHeaders : TapReach::OwnFile, stop);
  const std::vector<int> lines = userLines(generated.text);
  for (ValueTap& tap : tapped.taps)
    if (tap.header.empty()) tap.line = lines.at(tap.line);
  auto compiled = compile(tapped.source, {}, stop, tapped.headers);
  if (!compiled->module) return compileGenerated(generated, stop);
  taps = std::move(tapped.taps);
  return compiled;
}

LaunchPlan planOfGenerated(const Source& original, const Source& generated, const Compiled& compiled) {
  LaunchPlan plan{.file = original.file,
                  .source = original.text,
                  .module = compiled.module,
                  .userFile = compiled.userFile,
                  .arrays = compiled.variables,
                  .warnings = compiled.diagnostics};
  const std::vector<int> lines = userLines(generated.text);
  for (Array& array : plan.arrays) array.line = lines.at(array.line);
  return plan;
}

}  // namespace gridlens::cuda
