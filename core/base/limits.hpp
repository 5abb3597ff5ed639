#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gridlens {

/// What one input may cost, whichever parser or backend meets it. docs/limits.md lists them with their flags.
struct Limits {
  static constexpr int kHighestNesting = 10'000;
  static constexpr unsigned kHighestCallDepth = 40'000;

  std::uint64_t sourceBytes = 64 << 20;  // Of each file.
  int nesting = 500;                     // Of expressions and ASR trees.
  std::uint64_t memoryBytes = 1 << 30;   // For all arrays, and as much again for the frames of running threads.
  unsigned callDepth = 4096;
  std::uint64_t printedBytes = 1 << 20;  // By one launch. CUDA's own buffer is of this size.
  std::size_t findings = 1000;
  std::optional<std::chrono::seconds> compileTime;  // Without it, each compiler has its own.
  std::uint64_t compileBytes = std::uint64_t{4} << 30;
  std::chrono::seconds hostTime{120};  // Of host code itself, without its kernels.
  std::chrono::seconds fileTime{600};  // For host code with its kernels, or all the work on one of several files.
  std::uint64_t launches = 1'000'000;  // By host code.

  std::chrono::seconds kernelCompileTime() const { return compileTime.value_or(std::chrono::minutes(2)); }
  /// For nvcc and Triton, which work through host code too.
  std::chrono::seconds programCompileTime() const { return compileTime.value_or(std::chrono::minutes(5)); }
  /// For all the launches of a run, and for host code, which passes on what they print.
  std::uint64_t hostOutputBytes() const { return 4 * printedBytes; }
};

/// Like the system's resource limits, they hold for the whole process.
const Limits& limits();
/// Call it while no other thread runs. Deeper nesting also needs reserveStacks of core/platform/parallel.hpp.
void setLimits(const Limits& chosen);

/// "`what` is nested more than 500 deep; --max-nesting raises the limit"
std::string tooDeepText(std::string_view what);
/// "`compiler` was stopped after 120 s; --max-compile-seconds raises the limit"
std::string tooSlowText(std::string_view compiler, std::chrono::duration<double> limit);
/// The same for Limits::compileBytes.
std::string tooHungryText(std::string_view compiler);
/// Cuts output that is longer than `limit`, and says so at its end.
void cutOutput(std::string& output, std::uint64_t limit);

/// Keeps what the launches of one run print within Limits::hostOutputBytes.
class OutputBudget {
 public:
  /// Cuts the output that passes the limit, and empties any after it.
  void spendOn(std::string& output);

 private:
  std::uint64_t m_spent = 0;
};

/// "1.5 MiB"
std::string bytesText(double bytes);

}  // namespace gridlens
