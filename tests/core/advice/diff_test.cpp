#include "core/advice/fix/diff.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/platform/files.hpp"
#include "core/platform/process.hpp"
#include "core/platform/temporary_folder.hpp"

namespace gridlens {
namespace {

/// Edits random lines, with either line end, and with or without one after the last line.
void expectThatItApplies(const std::vector<std::string>& tool) {
  if (!findProgram(tool[0])) GTEST_SKIP() << tool[0] << " is not installed";
  const TemporaryFolder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::string before;
    std::string after;
    for (auto lines = random() % 30; lines > 0; --lines) {
      const std::string line = std::to_string(random() % 9) + (trial % 2 == 0 ? "\n" : "\r\n");
      const auto fate = random() % 12;
      if (fate != 0) before += line;
      if (fate != 1) after += line;
    }
    if (random() % 3 == 0) before += "end";
    if (random() % 3 == 0) after += "end";
    if (before == after) continue;
    const std::string file = folder.write("k.cu", before);
    const std::string diff = unifiedDiff(before, after, "k.cu");
    folder.write("fix.diff", diff);
    const ProcessOutcome outcome = runProcess({.words = tool, .folder = folder.path()});
    ASSERT_TRUE(outcome.succeeded()) << diff << outcome.output << outcome.errors;
    ASSERT_EQ(readTextFile(file).text, after) << diff;
  }
}

TEST(Diff, AppliesWithPatch) { expectThatItApplies({"patch", "--binary", "--fuzz=0", "-p0", "-i", "fix.diff"}); }

TEST(Diff, AppliesWithGit) { expectThatItApplies({"git", "apply", "--whitespace=nowarn", "-p0", "fix.diff"}); }

}  // namespace
}  // namespace gridlens
