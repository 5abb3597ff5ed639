#include "core/model/language.hpp"

#include <array>

namespace gridlens {

const Vocabulary& vocabularyOf(Language language) {
  static constexpr auto kVocabularies = std::to_array<Vocabulary>({
      {"CUDA C++", "//@", "block", "guard", SubscriptStyle::C, "//"},
      {"Numba", "#@", "block", "guard", SubscriptStyle::Python, "#"},
      {"Triton", "#@", "program", "mask", SubscriptStyle::Python, "#"},
      {"Mathematica CUDALink", "", "block", "guard", SubscriptStyle::C, "(*", "*)"},
      {"LFortran ASR", ";@", "block", "guard", SubscriptStyle::Fortran, ";"},
  });
  return kVocabularies.at(static_cast<std::size_t>(language));
}

const LanguageTraits& traitsOf(Language language) {
  static constexpr auto kTraits = std::to_array<LanguageTraits>({
      {.isCpp = true},
      {.isPython = true},
      {.isPython = true,
       .hasThreads = false,
       .managesSharedMemory = true,
       .repeatsLoads = true,
       .allowsEmptyGrid = true},
      {},
      {},
  });
  return kTraits.at(static_cast<std::size_t>(language));
}

}  // namespace gridlens
