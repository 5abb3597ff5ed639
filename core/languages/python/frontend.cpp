#include "core/languages/frontend.hpp"

#include "core/base/cell_marks.hpp"
#include "core/languages/python/interpreter.hpp"
#include "core/languages/python/triton_plan.hpp"
#include "core/languages/python/triton_proposal.hpp"
#include "core/languages/python/truncated_grid.hpp"

namespace gridlens {
namespace {

/// A script that does not import Triton, or one launch of a Numba kernel.
class NumbaFrontend : public Frontend {
 public:
  HostCode hostCodeOf(const Source& source) const override {
    return source.captured ? HostCode::None : HostCode::Launches;
  }

  LaunchPlan plan(const Source& source, const std::stop_token& /*stop*/,
                  std::vector<cuda::ValueTap>* /*taps*/) const override {
    if (!source.captured) throw Error("Numba cannot be read", source.file);
    return *source.captured;
  }

  void conclude(Run& run, const Source& /*source*/) const override { concludeCapture(run); }

  Host makeHost(const Source& source, const std::stop_token& /*stop*/) const override {
    return python::hostFor(source, "script");
  }

  std::vector<Finding> checkLaunchText(const LaunchPlan& captured) const override {
    if (captured.source.find("ceil") == std::string::npos) return {};  // It spares most scripts the parse.
    return python::findTruncatedGrid(*syntax::parsePython(captured.file, captured.source), captured.launches[0].line);
  }
};

/// A file with directives, a bare kernel, a script, or one launch that a script made.
class TritonFrontend : public Frontend {
 public:
  HostCode hostCodeOf(const Source& source) const override try {
    if (source.captured) return HostCode::None;
    if (isPythonNotebook(source.text)) return HostCode::Launches;
    const bool isScript = source.launches.empty() && parseDirectives(source.text, source.file).empty() &&
                          python::isScript(*syntax::parsePython(source.file, source.text));
    return isScript ? HostCode::Launches : HostCode::WhileCompiling;
  } catch (const Error&) {
    return HostCode::WhileCompiling;  // Planning will name the bad directive or the syntax error.
  }

  LaunchPlan plan(const Source& source, const std::stop_token& stop,
                  std::vector<cuda::ValueTap>* /*taps*/) const override {
    return source.captured ? *source.captured : python::planTriton(source, stop);
  }

  void conclude(Run& run, const Source& /*source*/) const override {
    if (run.plan->resumed) concludeCapture(run);
  }

  Host makeHost(const Source& source, const std::stop_token& /*stop*/) const override {
    return python::hostFor(source, "script");
  }
};

}  // namespace

const Frontend& numbaFrontend() {
  static const NumbaFrontend frontend;
  return frontend;
}

const Frontend& tritonFrontend() {
  static const TritonFrontend frontend;
  return frontend;
}

}  // namespace gridlens
