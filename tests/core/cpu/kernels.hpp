#pragma once

#include <string>
#include <vector>

#include "core/languages/make_plan.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens {

inline Run runKernel(const std::string& text, const RunOptions& options = {}, std::vector<std::string> settings = {}) {
  return runSource({.file = "kernel.cu", .text = text, .settings = std::move(settings)}, options);
}

template <class T>
std::vector<T> contentsOf(const Run& run, std::string_view name) {
  const Bytes& bytes = *run.arrays.at(run.plan->findArray(name).value()).contents;
  const std::span values(bytes.as<T>(), bytes.size() / sizeof(T));
  return {values.begin(), values.end()};
}

/// "race s line 7 [0, 31]" for each finding.
inline std::vector<std::string> summaryOf(const Run& run) {
  std::vector<std::string> lines;
  for (const Finding& finding : run.findings) {
    std::string line = toString(finding.kind);
    if (!finding.buffer.empty()) line += " " + finding.buffer;
    if (finding.line != 0) line += " line " + std::to_string(finding.line);
    if (const auto& range = finding.elements)
      line += " [" + std::to_string(range->lowest) + ", " + std::to_string(range->highest) + "]";
    lines.push_back(line);
  }
  return lines;
}

}  // namespace gridlens
