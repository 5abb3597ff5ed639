#include "core/languages/program/build_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <optional>
#include <set>

#include "core/base/look_alikes.hpp"
#include "core/base/text_edit.hpp"

namespace gridlens::program {
namespace {

constexpr std::size_t kMostDiagnostics = 30;
constexpr auto kNone = std::string_view::npos;

/// The number that follows `before`, or 0.
int numberAfter(std::string_view text, std::string_view before) {
  int number = 0;
  if (const std::size_t at = text.find(before); at != kNone)
    std::from_chars(text.data() + at + before.size(), text.data() + text.size(), number);
  return number;
}

/// `file(12): warning #177-D: message` or `file:12:5: fatal error: message`. Columns count in preprocessed text.
std::optional<Diagnostic> readHeading(std::string_view line) {
  if (line.starts_with(' ')) return {};
  std::size_t end = kNone;
  for (const std::string_view word : {": error", ": fatal error", ": catastrophic error", ": warning"})
    end = std::min(end, line.find(word));
  const std::size_t colon = end == kNone ? kNone : line.find(": ", end + 2);
  if (colon == kNone) return {};
  const std::string_view place = line.substr(0, end);
  const std::size_t split = place.ends_with(')') ? place.rfind('(') : place.find(':', place.rfind('/') + 1);
  return Diagnostic{std::string(line.substr(colon + 2)), std::string(place.substr(0, split)),
                    split == kNone ? 0 : numberAfter(place.substr(split + 1), ""), 0,
                    line.substr(end).starts_with(": warning") ? Severity::Warning : Severity::Error};
}

std::string reworded(const std::string& message) {
  if (message.find("requires separate compilation mode") != kNone)
    return "a kernel launches a kernel here: dynamic parallelism is not supported";
  return withLookAlikeNamed(message);
}

std::string whyUndefined(std::string_view name) {
  const auto isOf = [&](std::string_view prefix) {
    return name.size() > prefix.size() && name.starts_with(prefix) && std::isupper(name[prefix.size()]) != 0;
  };
  const bool isPlain = name.find('(') == kNone;  // A C++ function has its parameters.
  if (isPlain && isOf("cuda")) return fmt::format("{} is not among the CUDA Runtime calls that gridlens has", name);
  for (const std::string_view library : {"cu", "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "nvrtc"})
    if (isPlain && isOf(library))
      return fmt::format("{} belongs to {}, which gridlens does not have", name,
                         library == "cu" ? "the driver API" : fmt::format("the {} library", library));
  return fmt::format("{} is used but never defined; a program is built from one file, so #include the others", name);
}

}  // namespace

std::vector<Diagnostic> readCompilerLog(std::string_view log, const std::string& path, const std::string& file) {
  std::vector<Diagnostic> diagnostics;
  int includingLine = 0;
  bool wantsLine = false;  // The last error is in a header, and may yet tell which of the user's lines led there.
  for (const Span& span : splitLines(log)) {
    const std::string_view line = span.in(log);
    if (const int from = numberAfter(line, "from " + path + ':')) includingLine = from;
    std::optional<Diagnostic> diagnostic = readHeading(line);
    if (!diagnostic) {
      if (wantsLine && line.ends_with(" of " + path)) {
        diagnostics.back().line = numberAfter(line.substr(line.rfind(" at line ") + 1), "at line ");
        wantsLine = false;
      }
      continue;
    }
    const bool isOwn = diagnostic->file == path;
    wantsLine = false;
    if (diagnostic->severity != Severity::Error && (!isOwn || diagnostics.size() >= kMostDiagnostics / 2)) continue;
    if (diagnostics.size() == kMostDiagnostics) break;
    diagnostic->message = reworded(diagnostic->message);
    if (!isOwn && diagnostic->line > 0) {
      diagnostic->message = fmt::format("in {}:{}: {}", std::filesystem::path(diagnostic->file).filename().string(),
                                        diagnostic->line, diagnostic->message);
      diagnostic->line = includingLine;
      wantsLine = true;
    }
    diagnostic->file = file;
    diagnostics.push_back(std::move(*diagnostic));
  }
  std::ranges::stable_sort(diagnostics, std::greater(), &Diagnostic::severity);
  return diagnostics;
}

std::vector<Diagnostic> readLinkerLog(std::string_view log, const std::string& path, const std::string& file) {
  constexpr std::string_view kUndefined = "undefined reference to `";
  std::vector<Diagnostic> diagnostics;
  std::set<std::string_view> seen;
  for (const Span& span : splitLines(log)) {
    const std::string_view line = span.in(log);
    const std::size_t at = line.find(kUndefined);
    if (at == kNone || diagnostics.size() == kMostDiagnostics) continue;
    const std::string_view name = line.substr(at + kUndefined.size(), line.rfind('\'') - at - kUndefined.size());
    if (seen.insert(name).second) diagnostics.push_back({whyUndefined(name), file, numberAfter(line, path + ':')});
  }
  return diagnostics;
}

std::map<std::string, KernelResources> readResources(std::string_view log) {
  constexpr std::string_view kEntry = "Compiling entry function '";
  std::map<std::string, KernelResources> resources;
  std::string entry;
  for (const Span& span : splitLines(log)) {
    const std::string_view line = span.in(log);
    if (const std::size_t at = line.find(kEntry); at != kNone) {
      const std::string_view rest = line.substr(at + kEntry.size());
      entry = rest.substr(0, rest.find('\''));
    } else if (const int registers = numberAfter(line, ": Used ")) {
      const std::size_t shared = line.find(" bytes smem");
      resources[entry].registers = registers;
      if (shared != kNone) resources[entry].sharedBytes = numberAfter(line.substr(line.rfind(',', shared) + 1), " ");
    }
  }
  return resources;
}

}  // namespace gridlens::program
