#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "core/languages/make_plan.hpp"
#include "core/platform/files.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens {
namespace {

using ::testing::HasSubstr;

std::vector<std::string> piecesOf(std::string_view text, std::string_view between) {
  std::vector<std::string> pieces;
  for (std::size_t end = 0; end != std::string_view::npos;
       text.remove_prefix(std::min(end + between.size(), text.size())))
    pieces.emplace_back(text.substr(0, end = text.find(between)));
  return pieces;
}

std::vector<std::string> bareKernels() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(GRIDLENS_SOURCE_DIR "/tests/core/languages/bare"))
    names.push_back(file.path().stem());
  std::ranges::sort(names);
  return names;
}

/// Each file of `bare` is a correct kernel. Its first lines list parts of its proposal (`// proposes: A | B`), and
/// edits that break it (`// broken: OLD => NEW => KIND`).
class BareKernel : public ::testing::TestWithParam<std::string> {};

TEST_P(BareKernel, RunsCleanAndItsBrokenTwinsDoNot) {
  const std::string text = readTextFile(GRIDLENS_SOURCE_DIR "/tests/core/languages/bare/" + GetParam() + ".cu").text;
  const std::size_t lastNote = std::max(text.find("// proposes: "), text.rfind("// broken: ") + 1);
  const std::string code = text.substr(text.find('\n', lastNote) + 1);
  const gridlens::Run run = runSource({"test.cu", code});
  EXPECT_TRUE(run.findings.empty()) << run.plan->proposal << run.findings.front().message;
  for (const std::string& line : piecesOf(text, "\n")) {
    const std::string rest = line.substr(std::min(line.find(": ") + 2, line.size()));
    if (line.starts_with("// proposes: ")) {
      for (const std::string& part : piecesOf(rest, " | ")) EXPECT_THAT(run.plan->proposal, HasSubstr(part));
    }
    if (!line.starts_with("// broken: ")) continue;
    const std::vector<std::string> edit = piecesOf(rest, " => ");
    const gridlens::Run twin =
        runSource({"test.cu", std::string(code).replace(code.find(edit[0]), edit[0].size(), edit[1])});
    EXPECT_GT(std::ranges::count(twin.findings, findingKindNamed(edit[2]), &Finding::kind), 0) << line << '\n'
                                                                                               << twin.plan->proposal;
  }
}

TEST(Proposal, WarnsOfALaunchThatItDoesNotFollow) {
  const auto warningsOf = [](const std::string& host) {
    const auto plan = makePlan({"test.cu",
                                "int cdiv(int a, int b) { int q = a / b; return q; }\n"
                                "__global__ void k(float* a, float* c, int n) {\n"
                                "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) c[i] = a[i];\n}\n"
                                "void go(float* a, float* c, int n, int given) { " +
                                    host + " }\n"});
    std::string warnings;
    for (const Diagnostic& warning : plan->warnings) warnings += warning.message;
    return warnings;
  };
  for (const char* host :
       {"k<<<4, 128>>>(a, c + 1, n);", "k<<<4, 128>>>(a, &c[1], n);", "k<<<4, 128>>>(a, a, n);",
        "k<<<cdiv(n, 128), 128>>>(a, c, n);", "k<<<min(cdiv(n, 128), 64), 128>>>(a, c, n);",
        "auto [g, t] = std::pair{n / 128, 128}; k<<<g, t>>>(a, c, n);", "auto f = k; f<<<n / 128, 128>>>(a, c, n);"})
    EXPECT_THAT(warningsOf(host), HasSubstr("is not the one that runs")) << host;
  EXPECT_EQ(warningsOf("k<<<given, 128>>>(a, c, n);"), "");
}

INSTANTIATE_TEST_SUITE_P(Proposal, BareKernel, ::testing::ValuesIn(bareKernels()), [](const auto& each) {
  std::string name = each.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace gridlens
