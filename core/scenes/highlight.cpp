#include "core/scenes/highlight.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "core/base/directive_marker.hpp"
#include "core/base/words.hpp"
#include "core/compiler/cpp_tokens.hpp"
#include "core/directives/language.hpp"
#include "core/directives/python_text.hpp"

namespace gridlens::scenes {
namespace {

constexpr std::string_view kKeywords =
    " alignas auto bool break case char class const constexpr continue decltype default delete dim3 do double else enum"
    " extern false float float2 float3 float4 for goto if inline int int2 int3 int4 long namespace new nullptr operator"
    " private public reinterpret_cast return short signed size_t sizeof static static_assert static_cast struct switch"
    " template this true typedef typename uint3 union unsigned using void volatile while ";
constexpr std::string_view kBuiltIns = " threadIdx blockIdx blockDim gridDim warpSize ";
constexpr std::string_view kPythonKeywords =
    " False None True and as assert break class continue def elif else except finally for from if import in is lambda"
    " not or pass raise return try while with ";
constexpr std::string_view kPythonBuiltIns = " threadIdx blockIdx blockDim gridDim program_id num_programs ";
constexpr std::string_view kFortranKeywords =
    " and block call case cycle default do else end eqv error exit false function if in inout integer intent kernel"
    " logical neqv not or out real result return select stop subroutine then true unsigned while ";
constexpr std::string_view kFortranBuiltIns =
    " thread_index block_index block_size GpuThreadIndex GpuBlockIndex GpuBlockSize ";
constexpr std::string_view kDirectiveWords = " in out symbol expect allow cover cdiv Ceiling random file <<< >>> ";

Syntax syntaxOf(const CppToken& token) {
  using Kind = CppToken::Kind;
  switch (token.kind) {
    case Kind::Comment: return Syntax::Comment;
    case Kind::Preprocessor: return Syntax::Preprocessor;
    case Kind::Number: return Syntax::Number;
    case Kind::String:
    case Kind::Character: return Syntax::String;
    case Kind::Punctuation: return token.text == "<<<" || token.text == ">>>" ? Syntax::Cuda : Syntax::Plain;
    case Kind::Identifier: break;
  }
  if (isAmong(token.text, kBuiltIns)) return Syntax::BuiltIn;
  if (token.text.starts_with("__") || token.text.starts_with("atomic")) return Syntax::Cuda;
  return isAmong(token.text, kKeywords) ? Syntax::Keyword : Syntax::Plain;
}

Syntax syntaxInPython(const CppToken& token) {
  if (token.kind != CppToken::Kind::Identifier) return syntaxOf(token);
  if (isAmong(token.text, kPythonBuiltIns)) return Syntax::BuiltIn;
  if (isAmong(token.text, " cuda triton tl ")) return Syntax::Cuda;
  return isAmong(token.text, kPythonKeywords) ? Syntax::Keyword : Syntax::Plain;
}

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Gives styles to parts of one text.
class Painter {
 public:
  explicit Painter(std::string_view text) : m_text(text), m_styles(text.size(), Syntax::Plain) {}

  std::vector<Syntax> take() { return std::move(m_styles); }

  void tokens(const std::vector<CppToken>& all, Syntax (*judge)(const CppToken&), std::string_view directive) {
    const char* builtInEnd = nullptr;
    for (const CppToken& token : all) {
      Syntax syntax = judge(token);
      // The axis belongs to the name: threadIdx.x.
      const bool isAxis = token.text == "." || token.text == "x" || token.text == "y" || token.text == "z";
      if (isAxis && token.text.data() == builtInEnd) syntax = Syntax::BuiltIn;
      if (syntax == Syntax::BuiltIn) builtInEnd = token.text.data() + token.text.size();
      syntax == Syntax::Comment ? comment(token.text, directive) : paint(token.text, syntax);
    }
  }

  /// Wolfram, ASR and Fortran need no more than comments, strings and words.
  void words(std::string_view opener, std::string_view closer, Syntax (*judge)(std::string_view word, char before)) {
    for (std::size_t at = 0; at < m_text.size();) {
      const std::string_view rest = m_text.substr(at);
      std::string_view part = rest.substr(0, 1);
      if (rest.starts_with(opener)) {
        part = rest.substr(0, std::min(rest.find(closer), rest.size()) + closer.size());
        comment(part, ";@");
      } else if (rest.front() == '"') {
        part = string(rest);
      } else if (isWordCharacter(rest.front())) {
        part = {rest.begin(), std::ranges::find_if_not(rest, isWordCharacter)};
        const bool isNumber = std::isdigit(static_cast<unsigned char>(part.front())) != 0;
        paint(part, isNumber ? Syntax::Number : judge(part, at == 0 ? ' ' : m_text[at - 1]));
      }
      at += part.size();
    }
  }

 private:
  void paint(std::string_view part, Syntax syntax) {
    std::fill_n(m_styles.begin() + (part.data() - m_text.data()), part.size(), syntax);
  }

  void comment(std::string_view text, std::string_view directive) {
    paint(text, Syntax::Comment);
    const std::size_t marker = directiveMarkerSize(text, directive);
    if (marker == 0) return;
    text.remove_prefix(marker);
    paint(text, Syntax::Directive);
    for (const CppToken& part :
         directive == "#@" ? tokenizePython(text, Comments::Keep) : tokenizeCpp(text, Comments::Keep)) {
      if (isAmong(part.text, kDirectiveWords))
        paint(part.text, Syntax::DirectiveWord);
      else if (const Syntax own = syntaxOf(part); own == Syntax::Comment || own == Syntax::Number)
        paint(part.text, own);
    }
  }

  /// A string that holds a kernel is painted as CUDA C++.
  std::string_view string(std::string_view rest) {
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
    const std::string_view whole = rest.substr(0, end + 1);
    paint(whole, Syntax::String);
    if (const std::string_view inside = rest.substr(1, end - 1); inside.find("__global__") != std::string_view::npos) {
      paint(inside, Syntax::Plain);
      tokens(tokenizeCpp(inside, Comments::Keep), syntaxOf, "//@");
    }
    return whole;
  }

  std::string_view m_text;
  std::vector<Syntax> m_styles;
};

Syntax syntaxInWolfram(std::string_view word, char /*before*/) {
  if (word.starts_with("CUDA")) return Syntax::Cuda;
  return word.front() == '_' || (word.front() >= 'A' && word.front() <= 'Z') ? Syntax::Keyword : Syntax::Plain;
}

Syntax syntaxInAsr(std::string_view word, char before) {
  if (isAmong(word, kFortranBuiltIns)) return Syntax::BuiltIn;
  if (before != '(') return Syntax::Plain;
  return word.starts_with("Gpu") ? Syntax::Cuda : Syntax::Keyword;
}

Syntax syntaxInFortran(std::string_view word, char /*before*/) {
  return isAmong(word, kFortranBuiltIns)   ? Syntax::BuiltIn
         : isAmong(word, kFortranKeywords) ? Syntax::Keyword
                                           : Syntax::Plain;
}

}  // namespace

std::vector<Syntax> highlight(std::string_view text) {
  Painter painter(text);
  const Language language = languageOf({}, text);
  if (text.starts_with("! "))
    painter.words("!", "\n", syntaxInFortran);
  else if (language == Language::Asr)
    painter.words(";", "\n", syntaxInAsr);
  else if (language == Language::CudaLink)
    painter.words("(*", "*)", syntaxInWolfram);
  else if (dialectOf(language) == Dialect::Python)
    painter.tokens(tokenizePython(text, Comments::Keep), syntaxInPython, "#@");
  else
    painter.tokens(tokenizeCpp(text, Comments::Keep), syntaxOf, "//@");
  return painter.take();
}

}  // namespace gridlens::scenes
