// Runs one experiment again and again in one process, as the window does, and as a profiler needs.
//   bench-execute FILE JOBS REPEATS [NAME=VALUE]...
// Prints the best and the median seconds of `execute`.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/languages/make_plan.hpp"
#include "core/platform/files.hpp"
#include "core/queries/judge/judge.hpp"

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  const std::string& file = arguments.at(0);
  const gridlens::RunOptions options{.jobs = static_cast<unsigned>(std::stoul(arguments.at(1)))};
  std::vector<double> seconds(std::max(1UL, std::stoul(arguments.at(2))));
  const gridlens::Source source{
      .file = file, .text = gridlens::readTextFile(file).text, .settings = {arguments.begin() + 3, arguments.end()}};
  const auto plan = gridlens::makePlan(source);
  for (double& taken : seconds) taken = gridlens::runPlan(source, plan, options).executeSeconds;
  std::ranges::sort(seconds);
  fmt::print("{:.6f} {:.6f}\n", seconds.front(), seconds[seconds.size() / 2]);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench-execute FILE JOBS REPEATS [NAME=VALUE]...: {}\n", error.what());
  return 2;
}
