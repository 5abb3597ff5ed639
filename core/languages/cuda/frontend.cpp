#include "core/languages/frontend.hpp"

#include "core/languages/cuda/plan.hpp"
#include "core/languages/cuda/proposal/proposal.hpp"

namespace gridlens {
namespace {

/// CUDA C++ with directives, or a bare kernel.
class CudaFrontend : public Frontend {
 public:
  LaunchPlan plan(const Source& source, const std::stop_token& stop, std::vector<cuda::ValueTap>* taps) const override {
    return cuda::makePlan(source, stop, taps);
  }

  void conclude(Run& run, const Source& source) const override { cuda::markGuesses(run, source); }
};

}  // namespace

const Frontend& cudaFrontend() {
  static const CudaFrontend frontend;
  return frontend;
}

}  // namespace gridlens
