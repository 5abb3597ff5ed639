#include "core/base/limits.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace gridlens {
namespace {

Limits current;

std::string cutNotice(std::uint64_t limit) {
  return fmt::format("\n[output ends here, at its limit of {}; --max-printf raises it]\n",
                     bytesText(static_cast<double>(limit)));
}

}  // namespace

const Limits& limits() { return current; }

void setLimits(const Limits& chosen) { current = chosen; }

std::string tooDeepText(std::string_view what) {
  return fmt::format("{} is nested more than {} deep; --max-nesting raises the limit", what, current.nesting);
}

std::string tooSlowText(std::string_view compiler, std::chrono::duration<double> limit) {
  return fmt::format("{} was stopped after {:g} s; --max-compile-seconds raises the limit", compiler, limit.count());
}

std::string tooHungryText(std::string_view compiler) {
  return fmt::format("{} needs more than {} of memory; --max-compile-memory raises the limit", compiler,
                     bytesText(static_cast<double>(current.compileBytes)));
}

void cutOutput(std::string& output, std::uint64_t limit) {
  if (output.size() <= limit) return;
  output.resize(limit);
  output += cutNotice(limit);
}

void OutputBudget::spendOn(std::string& output) {
  const std::uint64_t limit = current.hostOutputBytes();
  const std::uint64_t before = std::exchange(m_spent, m_spent + output.size());
  if (before > limit)
    std::string().swap(output);
  else if (m_spent > limit)
    output = output.substr(0, limit - before) + cutNotice(limit);
}

std::string bytesText(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace gridlens
