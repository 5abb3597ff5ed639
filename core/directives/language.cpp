#include "core/directives/language.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/compiler/cpp_tokens.hpp"

namespace gridlens {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<Language> languageOfExtension(std::string_view file) {
  static constexpr auto kExtensions = std::to_array<std::pair<std::string_view, Language>>({
      {".cu", Language::Cuda},
      {".py", Language::Numba},
      {".wl", Language::CudaLink},
      {".wls", Language::CudaLink},
      {".m", Language::CudaLink},
      {".asr", Language::Asr},
  });
  for (const auto& [extension, language] : kExtensions)
    if (file.ends_with(extension)) return language;
  return std::nullopt;
}

/// The first line that is neither empty nor an ASR comment opens the tree.
bool startsAsAsr(std::string_view text) {
  while (!(text = trimmed(text)).empty() && text.starts_with(';'))
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  return text.starts_with("#asr/") || (text.starts_with('(') && trimmed(text.substr(1)).starts_with("TranslationUnit"));
}

/// C++ tokens serve to pass over what a CUDA file says in its comments and strings.
std::optional<Language> languageOfWords(std::string_view text) {
  if (!contains(text, "CUDAFunctionLoad") && !contains(text, "triton") && !contains(text, "numba")) return std::nullopt;
  const std::vector<CppToken> tokens = tokenizeCpp(text);
  std::optional<Language> found;
  bool isImport = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    if (at == 0 || tokens[at - 1].line != tokens[at].line) isImport = word == "import" || word == "from";
    if (isImport && word == "triton") return Language::Triton;
    if (isImport && word == "numba") found = Language::Numba;
    if (!found && word == "[" && at > 0 && tokens[at - 1].text == "CUDAFunctionLoad") found = Language::CudaLink;
  }
  return found;
}

/// A kernel with no Wolfram string around it.
bool looksLikeCuda(std::string_view text) {
  return contains(text, "__global__") && !contains(text, "CUDAFunction") && !contains(text, "import ");
}

}  // namespace

Language languageOf(std::string_view file, std::string_view text) {
  if (startsAsAsr(text)) return Language::Asr;
  if (const auto language = languageOfWords(text)) return *language;
  return looksLikeCuda(text) ? Language::Cuda : languageOfExtension(file).value_or(Language::Cuda);
}

bool hasExperimentExtension(std::string_view file) { return languageOfExtension(file).has_value(); }

}  // namespace gridlens
