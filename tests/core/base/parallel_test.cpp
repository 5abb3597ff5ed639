#include "core/platform/parallel.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <stdexcept>

namespace gridlens {
namespace {

TEST(Parallel, EachIndexIsWorkedOnOnce) {
  std::vector<int> visits(1000);
  forEachInParallel(visits.size(), 4, [&](std::size_t index) { ++visits[index]; });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(Parallel, TheLowestIndexGivesTheError) {
  std::latch started(3);
  const auto fail = [&](std::size_t index) {
    started.arrive_and_wait();
    throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { forEachInParallel(100, 3, fail); }, testing::ThrowsMessage<std::runtime_error>("0"));
}

}  // namespace
}  // namespace gridlens
