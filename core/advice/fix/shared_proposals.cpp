#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/advice/fix/launch_text.hpp"
#include "core/base/words.hpp"
#include "core/directives/rewrite.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kMaxCounts = 5;
constexpr std::int64_t kWidestHalo = 64;

/// How many elements the accesses reach, if some lie past the array's end and none before its start.
std::optional<std::int64_t> elementsNeeded(const Suspect& suspect, std::size_t array) {
  std::optional<std::int64_t> needed;
  for (const Finding& finding : suspect.findings) {
    if (finding.kind != FindingKind::OutOfBounds || finding.array != array || !finding.elements) continue;
    if (finding.elements->lowest < 0) return std::nullopt;
    needed = std::max(needed.value_or(0), finding.elements->highest + 1);
  }
  return needed;
}

/// A shared array that the position in the grid indexes is too small because its index is wrong.
bool isIndexedAcrossBlocks(const Suspect& suspect, std::size_t array) {
  const FunctionText& text = suspect.kernel;
  return suspect.launch.grid.volume() > 1 && std::ranges::any_of(text.subscripts(), [&](const Subscript& access) {
           return text.arrayNamed(access.name) == array && text.dependsOn(access.index, "blockIdx") &&
                  !text.dependsOn(access.index, "[ % & -");
         });
}

/// The launch's third number without its sizeof.
std::string countIn(const Suspect& suspect) {
  if (!suspect.directive.sharedBytes) return {};
  const std::string text =
      definitionOf({&suspect.directive, &*suspect.directive.sharedBytes}, suspect.experiment).text();
  const cuda::Code code{tokenizeCpp(text)};
  for (std::size_t at = 0; at < code.size(); ++at)
    if (code[at] == "sizeof") return at == 0 ? code.spell({code.after(1) + 1, code.size()}) : code.spell({0, at - 1});
  return suspect.launch.sharedText;
}

/// Ways to say a number of elements, the likeliest first.
std::vector<std::string> waysToCount(const Suspect& suspect, std::int64_t needed) {
  const std::vector<std::string> axes = blockWords(suspect);
  const auto widenedBy = [&](const std::string& halo) {
    std::vector<std::string> factors;
    factors.reserve(axes.size());
    for (const std::string& axis : axes)
      factors.push_back(asFactor(halo.empty() ? axis : fmt::format("{} + {}", axis, halo)));
    return joined(factors, " * ");
  };
  const std::string block = widenedBy({});
  const std::string written = countIn(suspect);
  std::vector<std::string> named;
  for (const Parameter& parameter : suspect.quantities.parameters()) named.push_back(parameter.quantity.words);
  for (const auto& [name, constant] : suspect.experiment.sourceConstants)
    if (suspect.kernel.code().has(suspect.kernel.body(), name)) named.push_back(name);

  std::vector<std::string> ways{written, block};
  ways.insert(ways.end(), named.begin(), named.end());
  for (const std::string& name : named) {
    ways.push_back(widenedBy("2 * " + asFactor(name)));
    ways.push_back(widenedBy(name));
    ways.push_back(widenedBy(name + " - 1"));
  }
  for (int times = 2; times <= 8; ++times) ways.push_back(fmt::format("{} * {}", times, block));
  if (axes.size() == 2) ways.push_back(fmt::format("({} + 1) * {}", axes[0], asFactor(axes[1])));
  for (std::int64_t halo = 1; halo <= kWidestHalo; ++halo) ways.push_back(widenedBy(std::to_string(halo)));
  ways.push_back(fmt::format("cdiv({}, 32)", block));

  // The last block or the last row need not use all of its share, so these two may be larger than needed.
  const auto valueOf = [&](const std::string& way) { return suspect.quantities.of(way).value_or(Quantity{}).value; };
  const auto isRoomy = [&](const std::string& way) {
    return (way == written || way == block) && valueOf(way) > needed;
  };
  std::erase_if(ways, [&](const std::string& way) { return valueOf(way) != needed && !isRoomy(way); });
  if (suspect.isOwnSize && ways.empty()) ways.push_back(std::to_string(needed));
  ways.resize(std::min(ways.size(), kMaxCounts));
  return ways;
}

Proposal askFor(const Suspect& suspect, const std::string& count, const Array& array) {
  const bool hasSizeof = suspect.quantities.of("sizeof(" + array.type.spelling + ")").has_value();
  const std::string bytes = fmt::format(
      "{} * {}", asFactor(count), hasSizeof ? "sizeof(" + array.type.spelling + ")" : std::to_string(array.type.bytes));
  const std::string words = fmt::format("Ask for {} bytes of shared memory", bytes);
  if (const auto& shared = suspect.directive.sharedBytes) {
    // A constant that has a sizeof is there for this purpose alone.
    const Written defined = definitionOf({&suspect.directive, &*shared}, suspect.experiment);
    if (defined.text().find("sizeof") != std::string::npos) return {words, {{defined->span, bytes}}};
  }
  return {words, setSharedBytes(suspect.source.text, suspect.launchIndex, bytes)};
}

/// `__shared__ float tile[128]` under a block of 256, or without room for its halo.
Proposals enlarge(const Suspect& suspect, const Array& array, std::int64_t needed) {
  const FunctionText& text = suspect.kernel;
  const cuda::Code& code = text.code();
  const auto threads = static_cast<std::int64_t>(suspect.launch.block.volume());
  if (!suspect.isOwnSize || array.shape.size() != 1 || needed < threads ||
      (needed > threads + kWidestHalo && needed != 2 * threads))
    return {};
  for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
    if (code[at] != array.name || code[at + 1] != "[") continue;
    const TokenRange size = code.inside(at + 1);
    const bool isNumber = size.size() == 1 && !code.isName(size.begin);
    const std::string larger =
        isNumber ? std::to_string(needed)
                 : fmt::format("{} + {}", code.spell(size), needed - static_cast<std::int64_t>(array.elements()));
    return {{fmt::format("Give {} room for {} elements", array.name, needed), {text.replace(size, larger)}}};
  }
  return {};
}

}  // namespace

Proposals sizeSharedMemory(const Suspect& suspect) {
  const Launch& launch = suspect.launch;
  const bool asksTooMuch = suspect.has(FindingKind::InvalidLaunch) && launch.grid.volume() > 1 &&
                           launch.sharedBytes > suspect.run.options.device->sharedBytesPerBlock;
  const std::vector<Array>& arrays = suspect.run.plan->arrays;
  Proposals proposals;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    const bool isDynamic = array.kind == ArrayKind::DynamicShared;
    if (isDynamic && !suspect.canEditLaunch()) continue;
    if (isDynamic && asksTooMuch) {
      std::vector<std::string> axes = blockWords(suspect);
      std::ranges::transform(axes, axes.begin(), asFactor);
      proposals.push_back(askFor(suspect, joined(axes, " * "), array));
    }
    const auto needed = array.isShared() ? elementsNeeded(suspect, index) : std::nullopt;
    if (!needed || isIndexedAcrossBlocks(suspect, index)) continue;
    if (!isDynamic) {
      std::ranges::move(enlarge(suspect, array, *needed), std::back_inserter(proposals));
      continue;
    }
    for (const std::string& count : waysToCount(suspect, *needed)) proposals.push_back(askFor(suspect, count, array));
  }
  return proposals;
}

}  // namespace gridlens::advice
