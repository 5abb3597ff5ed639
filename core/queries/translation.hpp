#pragma once

#include <vector>

#include "core/model/launch_sketch.hpp"

namespace gridlens {

/// CUDA C++, Numba, Triton, CUDALink, CUDA Fortran and OpenCL.
std::vector<Translation> translate(const LaunchSketch& launch);

}  // namespace gridlens
