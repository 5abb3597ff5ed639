#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/platform/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace gridlens::fuzz {
namespace {

/// Each input once broke its target. Some did so only under the sanitizers.
TEST(FuzzedInputs, AreReadOrRefused) {
  setLimits(kLimits);
  int inputs = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(GRIDLENS_SOURCE_DIR "/tests/fuzz/inputs")) {
    if (!file.is_regular_file()) continue;
    const auto target = std::ranges::find(targets(), file.path().parent_path().filename().string(), &Target::name);
    ASSERT_NE(target, targets().end()) << file;
    const std::string input = readFile(file.path(), 1 << 20);
    ++inputs;
    try {
      target->read(input);
    } catch (const Error& refusal) {
      EXPECT_FALSE(refusal.diagnostics().front().message.empty()) << file;
    } catch (const std::exception& failure) {
      ADD_FAILURE() << file << ": " << failure.what();
    }
  }
  EXPECT_GT(inputs, 0);
}

}  // namespace
}  // namespace gridlens::fuzz
