#include "core/languages/cuda/notes/macro_expander.hpp"

#include <algorithm>

namespace gridlens::cuda {
namespace {

constexpr std::size_t kMaxDepth = 16;
constexpr std::size_t kMaxLength = 20'000;

/// Only parentheses hide a comma from the preprocessor.
std::vector<std::string> argumentsOf(const Code& code, TokenRange list) {
  std::vector<std::string> arguments;
  std::size_t begin = list.begin;
  for (std::size_t at = begin; at < list.end; at = code[at] == "(" ? code.after(at) : at + 1) {
    if (code[at] != ",") continue;
    arguments.push_back(code.spell({begin, at}));
    begin = at + 1;
  }
  if (!list.empty()) arguments.push_back(code.spell({begin, list.end}));
  return arguments;
}

/// `row`, `4`, `threadIdx.x`
bool isOneTerm(const std::string& text) {
  const Code code{tokenizeCpp(text)};
  return code.size() == 1 || (code.size() == 3 && code[1] == ".");
}

std::string substitute(const Macro& macro, const std::vector<std::string>& arguments) {
  const Code body{tokenizeCpp(macro.body)};
  const auto argumentAt = [&](std::size_t at) {
    const auto parameter = std::ranges::find(macro.parameters, body[at]);
    return parameter == macro.parameters.end() ? nullptr : &arguments[parameter - macro.parameters.begin()];
  };
  TextEdits edits;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const std::string* argument = argumentAt(at);
    if (!argument) continue;
    // `(row) * width` reads better without its parentheses, unless they are a call's or a cast's.
    const bool isShielded = body[at - 1] == "(" && body[at + 1] == ")" && isOneTerm(*argument) &&
                            isAmong(body[at - 2], "( [ + - * / % << & | ^ < <= >= == != = , ? : && ||") &&
                            isAmong(body[at + 2], ") ] + - * / % << >> & | ^ < > <= >= == != , ? : ; && ||");
    const std::size_t margin = isShielded ? 1 : 0;
    const bool needsSpaces = !isOneTerm(*argument);  // Or `-x` with `-1` would become `--1`.
    edits.push_back({{body.tokens[at - margin].offset, body.tokens[at + margin].end()},
                     needsSpaces && !isAmong(body[at - 1], "( [") ? ' ' + *argument : *argument});
  }
  return applyEdits(macro.body, std::move(edits));
}

}  // namespace

MacroExpander::MacroExpander(const SourceFiles& sources, std::size_t file)
    : m_sources(sources), m_file(sources.files[file]) {
  for (const SourceFile& each : sources.files) {
    for (const CppToken& line : each.directives) {
      const Code directive = readDirective(line);
      if (directive[0] == "undef") m_undefined.emplace(directive[1]);
      if (directive[0] == "define" && &each == &m_file) m_definedAt.emplace(directive[1], line.offset);
    }
  }
}

bool MacroExpander::isDefined(std::string_view name, std::size_t offset) const {
  const std::size_t definitions = m_sources.macros.count(name);
  const auto place = m_definedAt.find(name);
  return definitions > 1 || (definitions == 1 && (place == m_definedAt.end() || place->second < offset));
}

/// Whether each definition is a number, or arithmetic on constants in parentheses. `10 + 1` is not: its operators
/// mix with those around it, which may be the very mistake to explain.
bool MacroExpander::standsForValue(std::string_view name, std::size_t depth) const {
  const auto [first, last] = m_sources.macros.equal_range(name);
  return first != last && depth < kMaxDepth &&
         std::all_of(
             first, last,
             [&](const auto& definition) {
               const Code body{tokenizeCpp(definition.second.body)};
               if (definition.second.takesArguments || body.size() == 0 || body.after(0) != body.size()) return false;
               return !isAmong(body[0], "[ {") && std::ranges::all_of(body.tokens, [&](const CppToken& token) {
                 if (token.kind == CppToken::Kind::Identifier) return standsForValue(token.text, depth + 1);
                 return token.kind != CppToken::Kind::String;
               });
             });
}

bool MacroExpander::isOpaque(std::string_view name, std::size_t offset) const {
  return isDefined(name, offset) && !standsForValue(name);
}

std::optional<MacroExpander::Expansion> MacroExpander::expandAt(const Code& code, std::size_t at, std::size_t offset,
                                                                const Names& active) const {
  const std::string_view name = code[at];
  // Which of several definitions holds is the preprocessor's to say.
  if (!code.isName(at) || !isOpaque(name, offset) || m_sources.macros.count(name) > 1 || m_undefined.contains(name) ||
      active.contains(name) || active.size() >= kMaxDepth) {
    return {};
  }
  const Macro& macro = m_sources.macros.find(name)->second;
  if (macro.body.find('#') != std::string::npos || macro.body.find("__VA_") != std::string::npos) return {};
  Expansion expansion{macro.body, at + 1};
  if (macro.takesArguments) {
    if (code[at + 1] != "(" || code.closing(at + 1) >= code.size()) return {};
    std::vector<std::string> arguments = argumentsOf(code, code.inside(at + 1));
    if (arguments.size() != macro.parameters.size()) return {};
    for (std::string& argument : arguments) argument = trimmed(expandText(argument, offset, active));
    expansion = {substitute(macro, arguments), code.after(at + 1)};
  }
  if (expansion.text.size() > kMaxLength) return {};
  Names inner = active;
  inner.emplace(name);
  expansion.text = expandText(expansion.text, offset, inner);
  // The preprocessor would expand a macro that mentions itself once more.
  const Code result{tokenizeCpp(expansion.text)};
  if (expansion.text.size() > kMaxLength || result.has({0, result.size()}, name)) return {};
  if (!isAmong(code[at - 1], "( [")) expansion.text.insert(0, " ");
  if (!isAmong(code[expansion.end], ") ] [ . ; ,")) expansion.text += ' ';
  return expansion;
}

std::string MacroExpander::expandText(const std::string& text, std::size_t offset, const Names& active) const {
  const Code code{tokenizeCpp(text)};
  TextEdits edits;
  std::size_t length = 0;
  for (std::size_t at = 0; at < code.size() && length <= kMaxLength;) {
    auto expansion = expandAt(code, at, offset, active);
    if (expansion) {
      length += expansion->text.size();
      edits.push_back({{code.tokens[at].offset, code.tokens[expansion->end - 1].end()}, std::move(expansion->text)});
    }
    at = expansion ? expansion->end : at + 1;
  }
  return applyEdits(text, std::move(edits));
}

TextEdits MacroExpander::expand(TokenRange range) const {
  const std::vector<CppToken>& tokens = m_file.code.tokens;
  TextEdits edits;
  for (std::size_t at = range.begin; at < range.end;) {
    auto expansion = expandAt(m_file.code, at, tokens[at].offset, {});
    if (!expansion || expansion->end > range.end) {
      ++at;
      continue;
    }
    const CppToken& last = tokens[expansion->end - 1];
    edits.push_back(
        {{tokens[at].offset, last.end()}, expansion->text + std::string(last.line - tokens[at].line, '\n')});
    at = expansion->end;
  }
  return edits;
}

}  // namespace gridlens::cuda
