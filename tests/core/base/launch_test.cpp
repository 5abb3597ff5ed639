#include <gtest/gtest.h>

#include <random>

#include "core/base/error.hpp"
#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"
#include "core/model/device.hpp"

namespace gridlens {
namespace {

TEST(Tiling, RoundsEachAxisUp) {
  const Tiling tiling{{11, 13}, {3, 5, 7}, ceilingGrid({11, 13}, {3, 5, 7})};
  EXPECT_EQ(tiling.grid, (Dim3{4, 3, 1}));
  EXPECT_EQ(toString(tiling.threads()), "1260");
  EXPECT_EQ(toString(tiling.outside()), "1117");
  EXPECT_EQ(toString(tiling.uncovered()), "0");
  EXPECT_EQ(toString(tiling.uncoveredIfRoundedDown()), "53");
}

TEST(Tiling, CeilingIsTheSmallestGridThatCoversAtAnySize) {
  std::mt19937_64 random(1);
  const auto anySize = [&] { return random() >> (random() % 64); };
  for (int round = 0; round < 20'000; ++round) {
    const std::uint64_t extent = round < 100 ? ~std::uint64_t{0} - round : anySize();
    const std::uint64_t block = anySize() | 1;
    const Count reach = Count{ceilingGrid({extent}, {block}).x} * block;
    ASSERT_TRUE(reach >= extent && reach < Count{extent} + block) << extent << " / " << block;
  }
  EXPECT_EQ(ceilingGrid({0, 5}, {4, 0}), (Dim3{0, 0, 1}));
}

TEST(Tiling, CountsAgreeWithVisitingEveryThread) {
  std::mt19937_64 random(2);
  const auto upTo = [&](std::uint64_t most) {
    return Dim3{1 + random() % most, 1 + random() % most, 1 + random() % 3};
  };
  for (int round = 0; round < 300; ++round) {
    const Tiling tiling{upTo(12), upTo(4), upTo(4)};
    std::uint64_t inside = 0;
    for (std::uint64_t thread = 0; thread < tiling.threads(); ++thread) {
      const Dim3 at = tiling.reach().indexOf(thread);
      ASSERT_EQ(tiling.reach().linear(at), thread);
      inside += at.x < tiling.extent.x && at.y < tiling.extent.y && at.z < tiling.extent.z;
    }
    ASSERT_TRUE(tiling.outside() == tiling.threads() - inside);
    ASSERT_TRUE(tiling.uncovered() == tiling.extent.volume() - inside);
  }
}

TEST(Tiling, CountsTheLargestLaunchExactly) {
  EXPECT_EQ(toString(Tiling{{1}, {1024}, defaultDevice().maxGrid}.threads()), "9444444733164249676800");
}

TEST(Tiling, DescribesTheArithmetic) {
  EXPECT_EQ(describeAxes({{1000, 30, 4}, {256, 8, 4}, {4, 3, 1}}),
            (std::vector<std::string>{"x: Ceiling[1000 / 256] = 4 blocks, 1024 threads, 24 past the edge",
                                      "y: 3 blocks (Ceiling[30 / 8] = 4), 24 threads, 6 uncovered",
                                      "z: Ceiling[4 / 4] = 1 block, 4 threads, an exact fit"}));
}

TEST(Notation, ReadsTuplesAsPeopleWriteThem) {
  for (const char* text : {"32,8", "32x8", "32 × 8", " 32 8 ", "dim3(32, 8)", "(32, 8,)", "{32, 8}", "[32, 8, 1]"})
    EXPECT_EQ(parseDim3(text), (Dim3{32, 8})) << text;
  EXPECT_EQ(parseDim3("3", 0), (Dim3{3, 0, 0}));
}

TEST(Notation, RefusesWhatIsNoTuple) {
  for (const char* text : {"", "-1", "1.5", "1,2,3,4", "1,,2", "(1, 2", "dim3 4", "n", "4x", "99999999999999999999"})
    EXPECT_EQ(parseDim3(text), std::nullopt) << text;
}

TEST(Notation, ReadsBackWhatItWrites) {
  for (const Dim3 size : {Dim3{256}, Dim3{1, 8}, Dim3{4, 1, 2}, Dim3{0, 0, 0}}) {
    EXPECT_EQ(parseDim3(cudaText(size)), size);
    EXPECT_EQ(parseDim3(sizeText(size)), size);
  }
}

std::string refusal(const Dim3& grid, const Dim3& block, std::uint64_t shared = 0, const KernelDemands& kernel = {}) {
  const auto refused = checkLaunch(defaultDevice(), grid, block, shared, kernel);
  return refused ? refused->reason : "";
}

TEST(Limits, AcceptLaunchesAtTheEdge) {
  EXPECT_EQ(refusal({2'147'483'647, 65'535, 65'535}, {4, 4, 64}, 49'152), "");
  EXPECT_EQ(refusal({1}, {16, 8}, 0, {.maxThreads = Dim3{128}}), "");
}

TEST(Limits, NameTheNumberThatIsTooLarge) {
  EXPECT_EQ(refusal({1}, {32, 33}), "The block has 32 × 33 = 1056 threads, but the H100 allows at most 1024.");
  EXPECT_EQ(refusal({1}, {1, 1, 65}), "blockDim.z is 65, but the H100 allows at most 64.");
  EXPECT_EQ(refusal({1, 65'536}, {1}), "gridDim.y is 65536, but the H100 allows at most 65535.");
  EXPECT_EQ(refusal({0}, {1}), "gridDim.x is 0, but every axis needs at least 1.");
  EXPECT_EQ(refusal({1}, {1}, 32'769, {.staticSharedBytes = 16'384}),
            "A block needs 49153 bytes of shared memory (16384 static and 32769 dynamic), but the H100 allows at most "
            "49152.");
  EXPECT_EQ(refusal({1}, {129}, 0, {.maxThreads = Dim3{128}}),
            "The block has 129 threads, but the kernel's __launch_bounds__ allows at most 128.");
  EXPECT_EQ(refusal({1}, {64}, 0, {.requiredBlock = Dim3{8, 8}}),
            "The block is 64, but the kernel was compiled for 8 × 8.");
}

TEST(Limits, AreNotFooledByProductsThatWrap) {
  EXPECT_NE(refusal({1}, {1ULL << 63, 1ULL << 63, 4}), "");
  EXPECT_NE(refusal({1}, {1}, ~std::uint64_t{0}, {.staticSharedBytes = 16}), "");
}

TEST(Devices, AreFoundInAnyCase) {
  EXPECT_EQ(findDevice("H100").id, "h100");
  EXPECT_EQ(findDevice("RTX 4090").id, "rtx4090");
  EXPECT_THROW(findDevice("h1000"), Error);
}

TEST(Limits, OfSharedMemoryFollowTheProfileOnceAKernelOptsIn) {
  const auto fits = [](const char* device, std::uint64_t bytes) {
    return !checkLaunch(findDevice(device), {1}, {1}, bytes, {.dynamicSharedLimit = bytes});
  };
  for (const auto& [device, most] :
       {std::pair{"t4", 65'536}, {"a100", 166'912}, {"rtx3090", 101'376}, {"h100", 232'448}}) {
    EXPECT_TRUE(fits(device, most)) << device;
    EXPECT_FALSE(fits(device, most + 1)) << device;
  }
  EXPECT_EQ(refusal({1}, {1}, 60'001, {.dynamicSharedLimit = 60'000}),
            "A block needs 60001 bytes of dynamic shared memory, but the kernel opted in to 60000.");
}

}  // namespace
}  // namespace gridlens
