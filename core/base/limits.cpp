#include "core/base/limits.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/resource.h>

#include <array>
#include <utility>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

// Several times what the deepest recursion takes for one level.
constexpr std::size_t kStackBytesPerLevel = 12 << 10;

Limits current;

/// For the main thread, whose stack grows on demand, and for those that start later.
bool reserveStacks(std::size_t bytes) {
  rlimit stack{};
  if (getrlimit(RLIMIT_STACK, &stack) != 0) return false;
  stack.rlim_cur = std::max<rlim_t>(stack.rlim_cur, bytes);
  pthread_attr_t threads;
  if (setrlimit(RLIMIT_STACK, &stack) != 0 || pthread_getattr_default_np(&threads) != 0) return false;
  std::size_t usual = 0;
  pthread_attr_getstacksize(&threads, &usual);
  const bool isSet =
      pthread_attr_setstacksize(&threads, std::max(usual, bytes)) == 0 && pthread_setattr_default_np(&threads) == 0;
  pthread_attr_destroy(&threads);
  return isSet;
}

std::string cutNotice(std::uint64_t limit) {
  return fmt::format("\n[output ends here, at its limit of {}; --max-printf raises it]\n",
                     bytesText(static_cast<double>(limit)));
}

}  // namespace

const Limits& limits() { return current; }

void setLimits(const Limits& chosen) {
  const std::size_t stackBytes = kStackBytesPerLevel * chosen.nesting;
  if (!reserveStacks(stackBytes) && chosen.nesting > Limits{}.nesting)
    throw Error(fmt::format("--max-nesting {} needs a stack of {}, which `ulimit -Hs` does not allow", chosen.nesting,
                            bytesText(static_cast<double>(stackBytes))));
  current = chosen;
}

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
