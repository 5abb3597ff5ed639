#pragma once

#include "core/languages/asr/unit.hpp"
#include "core/languages/cuda/value_taps/value_taps.hpp"
#include "core/model/language.hpp"

namespace gridlens::asr {

/// What the code reports to a replay: nothing, values for `explain`, or whether lanes agree on its conditions.
enum class Tapping { None, Values, Conditions };

/// Kernels and the procedures that they call.
struct KernelCode {
  /// With #line directives that lead back to the tree. After its own parameters, a kernel takes the lower bound and
  /// the length of each axis of each array, in 64 bits.
  std::string cuda;
  std::vector<std::string> entries;  // One for each kernel.
  std::vector<cuda::ValueTap> taps;
  std::vector<ListedLine> listing;
};

/// Throws an Error that names any node that it cannot translate.
KernelCode translateKernels(const Unit& unit, const std::vector<const Node*>& kernels, Tapping tapping);

}  // namespace gridlens::asr
