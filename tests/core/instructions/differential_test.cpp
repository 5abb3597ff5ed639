// Random programs must give the same numbers on the executor as when built for the host.
// GRIDLENS_SEEDS=N tries N programs in place of the usual few.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/queries/judge/judge.hpp"
#include "tests/core/instructions/program_generator.hpp"

namespace gridlens::test {
namespace {

constexpr int kFunctions = 8;
constexpr int kThreads = 80;  // The last warp is partial.
constexpr std::string_view kInput = "(thread < 8 ? thread - 4ull : thread * 0x9E3779B97F4A7C15ull)";

std::vector<std::uint64_t> onHost(const std::string& program) {
  std::string folder = (std::filesystem::temp_directory_path() / "gridlens-XXXXXX").string();
  if (!mkdtemp(folder.data())) throw Error("cannot make a temporary folder");
  std::ofstream(folder + "/host.cpp") << program
                                      << fmt::format(R"(#include <stdio.h>
int main() {{
  for (int function = 0; function < {}; ++function)
    for (int thread = 0; thread < {}; ++thread) printf("%llu\n", compute(function, {}));
}})",
                                                     kFunctions, kThreads, kInput);
  const std::string command =
      fmt::format("cd '{}' && '{}' -w -ffp-contract=off host.cpp -o host && ./host > results", folder, GRIDLENS_CXX);
  EXPECT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(bugprone-command-processor): a fixed command.
  std::vector<std::uint64_t> results;
  std::ifstream file(folder + "/results");
  for (std::uint64_t result = 0; file >> result;) results.push_back(result);
  std::filesystem::remove_all(folder);
  return results;
}

std::vector<std::uint64_t> onExecutor(const std::string& program, bool debug, std::optional<std::uint64_t> schedule) {
  const std::string kernel = fmt::format(R"(
//@ out uint64_t results[{0}][{1}]
//@ run<<<{0}, {1}>>>(results)
__global__ void run(u64* results) {{
  int thread = threadIdx.x;
  results[blockIdx.x * blockDim.x + thread] = compute(blockIdx.x, {2});
}})",
                                         kFunctions, kThreads, kInput);
  const Run run = runSource({.file = "generated.cu", .text = program + kernel, .debug = debug},
                            {.backend = Backend::Cpu, .schedule = schedule});
  for (const Finding& finding : run.findings) ADD_FAILURE() << finding.message;
  const auto* results = run.arrays[0].contents->as<std::uint64_t>();
  return {results, results + kFunctions * kThreads};
}

TEST(Differential, GeneratedKernelsAgreeWithTheHost) {
  const char* wanted = std::getenv("GRIDLENS_SEEDS");
  const unsigned seeds = wanted ? std::stoul(wanted) : 2;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const std::string program = generateProgram(seed, kFunctions);
    const auto expected = onHost(program);
    ASSERT_EQ(expected.size(), kFunctions * kThreads);
    const auto compare = [&](std::string_view mode, const std::vector<std::uint64_t>& actual) {
      const auto index = static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
      EXPECT_EQ(index, expected.size()) << fmt::format("seed {}, {}: function {} differs in thread {}\n{}", seed, mode,
                                                       index / kThreads, index % kThreads, program);
    };
    compare("optimised", onExecutor(program, false, std::nullopt));
    compare("reordered", onExecutor(program, false, seed));
    compare("unoptimised", onExecutor(program, true, std::nullopt));
  }
}

}  // namespace
}  // namespace gridlens::test
