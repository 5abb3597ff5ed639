#include "core/engine/cpu/simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/simd/columns.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow.
#include <hwy/highway.h>

// The compiler makes vector code of these loops.
HWY_BEFORE_NAMESPACE();
namespace gridlens::cpu::simd::HWY_NAMESPACE {
namespace {

void fillSums(std::int64_t* HWY_RESTRICT firm, std::int64_t* HWY_RESTRICT loose, std::int64_t first) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) firm[lane] = first;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) loose[lane] = 0;
}

void addScaled(std::int64_t* HWY_RESTRICT sums, const std::int32_t* HWY_RESTRICT values, std::int32_t scale) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    sums[lane] = static_cast<std::int64_t>(static_cast<std::uint64_t>(sums[lane]) + std::int64_t{values[lane]} * scale);
}

bool areAllBelow(const std::int64_t* firm, const std::int64_t* loose, std::int64_t end) {
  std::uint64_t signs = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t sum = static_cast<std::uint64_t>(firm[lane]) + loose[lane];
    signs |= sum | (end - 1 - sum);
  }
  return signs >> 63 == 0;
}

ColumnSums columnHandlers() { return {fillSums, addScaled, areAllBelow}; }

}  // namespace
}  // namespace gridlens::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridlens::cpu::simd {

HWY_EXPORT(columnHandlers);

ColumnSums columnSums() { return HWY_DYNAMIC_DISPATCH(columnHandlers)(); }

}  // namespace gridlens::cpu::simd
#endif
