#include "core/directives/language.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/base/cell_marks.hpp"
#include "core/base/words.hpp"
#include "core/compiler/cpp_tokens.hpp"
#include "core/directives/python_text.hpp"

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
  if (!contains(text, "CUDAFunctionLoad") && !contains(text, "triton") && !contains(text, "numba") &&
      !contains(text, "cupy"))
    return std::nullopt;
  const std::vector<CppToken> tokens = tokenizeCpp(text);
  std::optional<Language> found;
  bool isImport = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    if (at == 0 || tokens[at - 1].line != tokens[at].line) isImport = word == "import" || word == "from";
    if (isImport && word == "triton") return Language::Triton;
    if (isImport && isAmong(word, "numba cupy cupyx")) found = Language::Numba;
    if (!found && word == "[" && at > 0 && tokens[at - 1].text == "CUDAFunctionLoad") found = Language::CudaLink;
  }
  return found;
}

/// A kernel with no Wolfram string around it.
bool looksLikeCuda(std::string_view text) {
  return contains(text, "__global__") && !contains(text, "CUDAFunction") && !contains(text, "import ");
}

}  // namespace

bool isLaunchAlone(std::string_view text) {
  const auto has = [&](std::string_view part) { return contains(text, part); };
  if (has("__global__ ") || has("__kernel") || has("(global)") || has("(GLOBAL)") || has("#include \"") ||
      has(".cuh") || startsAsAsr(text) || isPythonNotebook(text))
    return false;
  std::string code;
  for (const Span line : splitLines(text))
    if (!trimmed(line.in(text)).starts_with("//@")) code.append(line.in(text)) += '\n';
  const bool isC = contains(code, "<<<") || has("clEnqueueNDRangeKernel") || has("CUDAFunctionLoad");
  if (!isC && (!contains(code, "](") || has("#include") || has("import *"))) return false;
  const std::vector<CppToken> tokens = isC ? tokenizeCpp(code) : tokenizePython(code);
  const auto word = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : ""; };
  const auto showsKernel = [](const CppToken& token) {
    return isAmong(token.text, "__global__ threadIdx blockIdx jit");
  };
  if (std::ranges::any_of(tokens, showsKernel)) return false;
  // The kernel is what nothing before its launch defines.
  const auto isNew = [&](std::size_t at) {
    return at < tokens.size() && tokens[at].kind == CppToken::Kind::Identifier && word(at - 1) != "." &&
           std::ranges::find(tokens, word(at), &CppToken::text) == tokens.begin() + at;
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (word(at) == "main" && isC && word(at + 1) == "(") return false;
    if (word(at) == "clEnqueueNDRangeKernel") return true;
    if (word(at) == "CUDAFunctionLoad") return isNew(at + 2) && word(at + 3) == ",";
    if (word(at) == "<<<") return isAmong(word(at - 1), "> >>") || isNew(at - 1);
    if (!isC && word(at) == "[" && word(closingToken(tokens, at) + 1) == "(") return isNew(at - 1);
  }
  return false;
}

Language languageOf(std::string_view file, std::string_view text) {
  if (startsAsAsr(text)) return Language::Asr;
  if (isPythonNotebook(text)) return languageOfWords(text) == Language::Triton ? Language::Triton : Language::Numba;
  if (isLaunchAlone(text)) return Language::Cuda;  // That of its directives, and of the kernel that runs.
  if (const auto language = languageOfWords(text)) return *language;
  return looksLikeCuda(text) ? Language::Cuda : languageOfExtension(file).value_or(Language::Cuda);
}

bool hasExperimentExtension(std::string_view file) { return languageOfExtension(file).has_value(); }

}  // namespace gridlens
