#pragma once

#include <string_view>

#include "core/directives/expression.hpp"
#include "core/model/language.hpp"

namespace gridlens {

/// Whether it holds a launch, in any notation that `translate` knows, and no kernel.
bool isLaunchAlone(std::string_view text);

/// What the text shows decides, since it may have been pasted over another file's. Otherwise the file's extension does.
Language languageOf(std::string_view file, std::string_view text);

inline Dialect dialectOf(Language language) {
  return language == Language::Numba || language == Language::Triton ? Dialect::Python : Dialect::C;
}

/// Whether the file's extension is that of a language that gridlens reads.
bool hasExperimentExtension(std::string_view file);

}  // namespace gridlens
