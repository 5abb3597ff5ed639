#include "core/base/error.hpp"

#include <utility>

#include "core/base/words.hpp"

namespace gridlens {
namespace {

std::string joinLines(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const auto& diagnostic : diagnostics) appendListed(text, toString(diagnostic), "\n");
  return text;
}

}  // namespace

const char* toString(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

std::string toString(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file.empty() ? "gridlens" : diagnostic.file;
  if (diagnostic.line > 0) {
    place += ":" + std::to_string(diagnostic.line);
    if (diagnostic.column > 0) place += ":" + std::to_string(diagnostic.column);
  }
  return place + ": " + toString(diagnostic.severity) + ": " + diagnostic.message;
}

Error::Error(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(joinLines(diagnostics)), m_diagnostics(std::move(diagnostics)) {}

Error::Error(std::string message, std::string file, int line, int column)
    : Error(std::vector<Diagnostic>{{std::move(message), std::move(file), line, column}}) {}

}  // namespace gridlens
