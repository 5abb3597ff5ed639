#include "core/session/sweeping.hpp"

#include <algorithm>
#include <array>

#include "core/advice/sweep/boundaries.hpp"
#include "core/base/notation.hpp"

namespace gridlens::session {
namespace {

constexpr std::array kUsualBlocks{"32..1024:32", "8x4,8x8,16x8,16x16,32x8,32x16,32x32", "4x4x2,4x4x4,8x8x4,8x8x8"};

std::string upTo(std::int64_t last) { return "1.." + std::to_string(last); }

/// The value that an axis has in the text.
Value presentValue(const SweepAxis& axis, const Experiment& experiment) {
  if (!axis.isBlock) return experiment.valueOf(axis.name);
  const Dim3& block = experiment.launches.front().block;
  if (axis.name != "block") return static_cast<std::int64_t>(block[axis.name.back() - 'x']);
  if (block.volume() == block.x) return static_cast<std::int64_t>(block.x);
  return Tuple{static_cast<std::int64_t>(block.x), static_cast<std::int64_t>(block.y),
               static_cast<std::int64_t>(block.z)};
}

}  // namespace

std::vector<Variable> variablesOf(const Source& given) {
  const Source source = withDirectives(given);
  std::vector<Variable> variables;
  const auto add = [&](const std::string& name, const std::string& values) {
    if (std::ranges::count(variables, name, &Variable::name) == 0) variables.push_back({name, values});
  };
  // A few blocks' worth: the pattern repeats after that.
  for (const auto& [name, value, perBlock] : sizeConstants(source))
    add(name, upTo(std::clamp<std::int64_t>(std::min(value / perBlock + 2, std::int64_t{5}) * perBlock, 48, 4096)));
  const Experiment experiment = evaluateExperiment(source);
  for (std::size_t index = 0; index < experiment.constants.size(); ++index) {
    const Value& value = experiment.constants[index];
    const std::string& name = experiment.directives.constants[index].name;
    if (const auto* whole = std::get_if<std::int64_t>(&value))
      add(name, upTo(2 * std::clamp<std::int64_t>(*whole, 8, 512)));
    else if (const auto* tuple = std::get_if<Tuple>(&value))
      add(name, kUsualBlocks[(*tuple)[2] != 1 ? 2 : (*tuple)[1] != 1 ? 1 : 0]);
  }
  if (!canVaryBlock(experiment)) return variables;
  const int rank = rankOf(experiment.launches.front().block);
  add("block", kUsualBlocks[rank - 1]);
  for (int axis = 0; axis < rank && rank > 1; ++axis) add(std::string("block.") + axisName(axis), upTo(32));
  return variables;
}

Sweep plannedSweep(const Source& source, const std::vector<std::string>& varied) { return planSweep(source, varied); }

Sweep completedSweep(const Source& source, Sweep planned, const RunOptions& options, const std::stop_token& stop,
                     const CaseListener& listener) {
  return runSweep(source, std::move(planned), options, stop, listener);
}

std::optional<std::size_t> presentCase(const Sweep& sweep, const Source& source) {
  const Experiment experiment = evaluateExperiment(withDirectives(source));
  std::size_t index = 0;
  std::size_t stride = 1;
  for (const SweepAxis& axis : sweep.axes) {
    const auto present = std::ranges::find(axis.values, presentValue(axis, experiment));
    if (present == axis.values.end()) return std::nullopt;
    index += stride * (present - axis.values.begin());
    stride *= axis.values.size();
  }
  return index;
}

}  // namespace gridlens::session
