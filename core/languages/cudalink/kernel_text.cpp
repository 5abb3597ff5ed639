#include "core/languages/cudalink/kernel_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/compiler/cpp_tokens.hpp"

namespace gridlens::cudalink {
namespace {

/// A string's own lines need not be the snippet's: it may hold \n, go on after a backslash, or be joined from parts.
std::string withLines(const Text& text) {
  std::string out;
  std::string current;  // The line as the preprocessor sees it.
  auto mark = text.marks.begin();
  int line = 0;
  int counted = 0;       // The line that the compiler takes this for.
  bool drifted = false;  // A #line within a comment is lost, so from then on each line gets one.
  for (std::size_t at = 0; at < text.value.size(); ++at) {
    for (; mark != text.marks.end() && mark->offset <= at; ++mark) line = mark->line;
    const bool mayBreak = current.ends_with(' ') || current.ends_with(';') || current.ends_with('{');
    if (line != counted && mayBreak && current.find_first_of("#\"'") == std::string::npos &&
        current.find("//") == std::string::npos) {
      out += '\n';
      current.clear();
      ++counted;
    }
    if (current.empty() && (line != counted || drifted)) {
      drifted = at > 0;
      out += fmt::format("#line {}\n{:{}}", counted = line, "", at == 0 ? std::min(text.column, 200) - 1 : 0);
    }
    const char c = text.value[at];
    out += c;
    if (c == '\n') ++counted;
    if (c == '\n' && !current.ends_with('\\'))
      current.clear();
    else if (c != '\r')
      current += c;
  }
  return out + '\n';
}

bool isSame(const KernelSource& a, const KernelSource& b) {
  return a.text.value == b.text.value && a.isSingle == b.isSingle && a.defines == b.defines;
}

/// Lets a source stand in a namespace beside others: its libraries are included first and its macros end with it.
std::string isolated(std::string text, const std::string& scope) {
  std::string before;
  std::string after;
  for (const CppToken& token : tokenizeCpp(text)) {
    if (token.kind != CppToken::Kind::Preprocessor) continue;
    const std::vector<CppToken> words = tokenizeCpp(token.text.substr(1));
    if (words.size() < 2) continue;
    if (words[0].text == "include" && words[1].text == "<") before.append(token.text).append("\n");
    if (words[0].text == "define") after += fmt::format("#undef {}\n", words[1].text);
  }
  constexpr std::string_view kLinkage = "extern \"C\"";
  for (std::size_t at = 0; (at = text.find(kLinkage, at)) != std::string::npos;)
    text.insert(at + kLinkage.size() - 1, "++");
  return fmt::format("{}namespace {} {{\n{}}}\n{}", before, scope, text, after);
}

std::string unitOf(const KernelSource& source, SourceFiles files) {
  auto defines = source.defines;
  defines.insert(defines.begin(),
                 {{"USING_CUDA_FUNCTION", "1"}, {"mint", "long"}, {"Real_t", source.isSingle ? "float" : "double"}});
  if (!source.isSingle) defines.emplace_back("USING_DOUBLE_PRECISIONQ", "1");
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  // CUDALink opens an extern "C" block, which some sources close and open again around their templates.
  text += fmt::format("#line {}\nextern \"C++\" {{\n", source.text.marks.front().line);
  if (files == SourceFiles::Included && !source.path.empty())
    text += fmt::format("#line {}\n#include \"{}\"\n", source.text.marks.front().line, source.path);
  else
    text += withLines(source.text);
  return text + fmt::format("#line {}\n}}\n", source.text.marks.back().line);
}

}  // namespace

KernelText kernelTextOf(const Source& snippet, const std::vector<Load>& loads, SourceFiles files) {
  KernelText result{{.file = snippet.file,
                     .includeFolders = snippet.includeFolders,
                     .defines = snippet.defines,
                     .debug = snippet.debug,
                     .marksSteps = snippet.marksSteps,
                     .tapsConditions = snippet.tapsConditions}};
  const bool isAlone =
      std::ranges::all_of(loads, [&](const Load& load) { return isSame(load.source, loads[0].source); });
  for (std::size_t number = 0; number < loads.size(); ++number) {
    const KernelSource& source = loads[number].source;
    const std::size_t first =
        std::ranges::find_if(loads, [&](const Load& load) { return isSame(load.source, source); }) - loads.begin();
    const std::string scope = fmt::format("load{}", first + 1);
    result.scopes.push_back(isAlone ? "" : scope + "::");
    std::ranges::copy(source.includeFolders, std::back_inserter(result.source.includeFolders));
    if (first == number) result.source.text += isAlone ? unitOf(source, files) : isolated(unitOf(source, files), scope);
  }
  return result;
}

}  // namespace gridlens::cudalink
