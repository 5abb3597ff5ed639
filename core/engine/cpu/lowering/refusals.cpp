#include "core/engine/cpu/lowering/refusals.hpp"

#include <fmt/core.h>

#include <array>

namespace gridlens::cpu {
namespace {

/// What users call the feature behind an instruction or special register that we do not run.
std::string featureOf(const std::string& text) {
  static constexpr auto kFeatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"tex.", "textures"},
      {"tld4", "textures"},
      {"txq", "textures"},
      {"suld", "surfaces"},
      {"sust", "surfaces"},
      {"sured", "surfaces"},
      {"suq", "surfaces"},
      {"mma.", "tensor cores"},
      {"ldmatrix", "tensor cores"},
      {"stmatrix", "tensor cores"},
      {"movmatrix", "tensor cores"},
      {".tensor", "tensor maps"},
      {"tensormap", "tensor maps"},
      {"cluster", "thread block clusters"},
      {"mapa", "thread block clusters"},
      {"getctarank", "thread block clusters"},
  });
  for (const auto& [mark, feature] : kFeatures)
    if (text.find(mark) != std::string::npos) return std::string(feature);
  return {};
}

}  // namespace

std::string refusalText(const Unsupported& refusal) {
  if (const std::string feature = featureOf(refusal.mnemonic + " " + refusal.why); !feature.empty())
    return fmt::format("gridlens cannot run {} (the instruction {})", feature, refusal.mnemonic);
  return fmt::format("gridlens cannot run the instruction {}{}{}", refusal.mnemonic, refusal.why.empty() ? "" : ": ",
                     refusal.why);
}

}  // namespace gridlens::cpu
