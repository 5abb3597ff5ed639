#include "core/languages/cuda/notes/notes.hpp"

#include <algorithm>
#include <utility>

#include "core/languages/cuda/notes/expression_noter.hpp"
#include "core/languages/cuda/notes/macro_expander.hpp"

namespace gridlens::cuda {
namespace {

using Callees = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Deeper than the compiler goes, so only for the sake of our own stack.
constexpr int kMaxNesting = 1000;

bool isReal(const Declarator& declarator) {
  const auto starts = [&](std::string_view type) { return declarator.type.starts_with(type); };
  return declarator.stars == 0 && (starts("float") || starts("double") || starts("half") || starts("__"));
}

/// Walks the statements of one function.
class StatementNoter {
 public:
  StatementNoter(const SourceFiles& sources, const Declaration& function, const MacroExpander& macros,
                 const Callees& callees, NoteList& notes)
      : m_code(sources.files[function.file].code), m_macros(macros), m_expressions(m_code, notes, m_function) {
    m_function.name = function.names.empty() ? "" : function.names.front();
    m_function.callees = &callees;
    m_function.noteLambdaBody = [this](TokenRange body) {
      const bool outer = std::exchange(m_returnsValue, false);
      block(body);
      m_returnsValue = outer;
    };
    for (const Declarator& parameter : parametersOf(sources, function)) declare(parameter);
    const TokenRange head{function.tokens.begin, function.parameters ? function.parameters->begin : 0};
    const TokenRange tail{function.parameters ? function.parameters->end : 0, function.body->begin};
    m_returnsValue = !m_code.has(head, "& && void float double decltype operator") && !m_code.has(tail, "->");
  }

  void block(TokenRange range) {
    for (std::size_t at = range.begin; at < range.end;) at = statement({at, range.end});
  }

 private:
  void declare(const Declarator& declarator) {
    m_function.variables.insert(declarator.name);
    if (isReal(declarator)) m_function.reals.insert(declarator.name);
  }

  /// Notes the statement that starts `rest`, and returns the token after it.
  std::size_t statement(TokenRange rest) {
    if (rest.empty() || m_nesting > kMaxNesting) return rest.end;
    ++m_nesting;
    const std::size_t end = std::clamp(readStatement(rest), rest.begin + 1, rest.end);
    --m_nesting;
    return end;
  }

  std::size_t readStatement(TokenRange rest) {
    const std::size_t at = rest.begin;
    const std::string_view word = m_code[at];
    if (word == "{") {
      block({at + 1, std::min(m_code.closing(at), rest.end)});
      return m_code.after(at);
    }
    if (isAmong(word, "; else do")) return at + 1;
    if (word == "[" && m_code[at + 1] == "[") return m_code.after(at);
    if (word == "case" || (m_code.isName(at) && m_code[at + 1] == ":")) return find(rest, ":") + 1;
    if (word == "if" && m_code[at + 1] == "constexpr") return m_code.after(at + 2);
    if (isAmong(word, "if for while switch") && m_code[at + 1] == "(") return control(rest);

    std::size_t end = at;
    // A macro that is left alone may head a block, as `for` does.
    while (end < rest.end && m_code[end] != ";" && !(m_code[end] == "{" && isOpaque({at, at + 1}))) {
      end = m_code.after(end);
    }
    if (end < rest.end) simple({at, end});
    return m_code[end] == ";" ? end + 1 : end;
  }

  std::size_t control(TokenRange rest) {
    const std::string_view word = m_code[rest.begin];
    const TokenRange head = m_code.inside(rest.begin + 1);
    if (head.end >= rest.end) return rest.end;
    const std::size_t first = find(head, ";");
    const std::size_t second = find({first + 1, head.end}, ";");
    TokenRange condition = head;
    if (first < head.end) {
      simple({head.begin, first});
      condition = {first + 1, second};
      if (second < head.end) simple({second + 1, head.end});
    }
    const TokenRange body{head.end + 1, statement({head.end + 1, rest.end})};
    const bool hasElse = word == "if" && m_code[body.end] == "else";
    const TokenRange otherwise{body.end, hasElse ? statement({body.end + 1, rest.end}) : body.end};

    const bool isRangeLoop = word == "for" && first == head.end;
    if (word == "switch") {
      simple(condition);
    } else if (!isRangeLoop && !isOpaque(condition)) {
      const bool leaves = word == "if" && m_code.has(body, "return break continue goto");
      m_expressions.guard(
          condition, {.skipsWhenFalse = mayTouchMemory(body), .skipsWhenTrue = leaves || mayTouchMemory(otherwise)});
    }
    return otherwise.end;
  }

  /// A declaration, a `return` or an expression, without its ';'.
  void simple(TokenRange range) {
    if (range.empty() || isOpaque(range)) return;
    const std::string_view word = m_code[range.begin];
    if (isAmong(word, "asm __asm__ __asm typedef using struct class union enum static_assert goto namespace")) return;
    if (word == "return") {
      ++range.begin;
      m_returnsValue ? m_expressions.define(range, "return", true) : m_expressions.search(range);
    } else if (isDeclaration(range)) {
      declaration(range);
    } else {
      m_expressions.search(range);
    }
  }

  bool isDeclaration(TokenRange range) const {
    std::size_t at = range.begin;
    if (isTypeWord(m_code[at]) || isQualifier(m_code[at]) || isAttributeWord(m_code[at])) return true;
    if (m_code[at] == "::") ++at;
    if (m_function.variables.contains(m_code[at])) return false;
    for (; m_code.isName(at); ++at) {
      at = m_code[at + 1] == "<" ? m_code.afterAngles(at + 1).value_or(at + 1) : at + 1;
      if (m_code[at] != "::") break;
    }
    if (at == range.begin) return false;
    if (m_code[at] == "(" && m_code[at + 1] == "*") return m_code[m_code.after(at)] == "[";
    while (isAmong(m_code[at], "* & &&")) ++at;
    return at < range.end && m_code.isName(at);
  }

  void declaration(TokenRange range) {
    const std::vector<Declarator> declarators = readDeclarators(m_code, range);
    const bool isStatic = m_code.has({range.begin, find(range, "=")}, "static constexpr extern __shared__");
    for (const Declarator& declarator : declarators) {
      const bool isAssigned = m_code[declarator.tokens.end] == "=";
      if (isStatic) {
        // Its initialiser is the compiler's to evaluate.
      } else if (isAssigned && !isReal(declarator) && !m_code.has(declarator.tokens, "& && [")) {
        m_expressions.define(declarator.initializer, declarator.name, declarator.stars > 0 || !isNumber(declarator));
      } else if (!declarator.initializer.empty()) {
        m_expressions.search(declarator.initializer);
      } else if (m_code[declarator.tokens.end - 1] == ")") {
        m_expressions.search({find(declarator.tokens, "("), declarator.tokens.end});
      }
      declare(declarator);
    }
  }

  static bool isNumber(const Declarator& declarator) { return elementTypeNamed(declarator.type).has_value(); }

  /// The first `word` outside all brackets, or the end.
  std::size_t find(TokenRange range, std::string_view word) const {
    std::size_t at = range.begin;
    while (at < range.end && m_code[at] != word) at = m_code.after(at);
    return std::min(at, range.end);
  }

  bool isOpaque(TokenRange range) const {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (m_code.isName(at) && m_macros.isOpaque(m_code[at], m_code.tokens[at].offset)) return true;
    }
    return false;
  }

  bool mayTouchMemory(TokenRange range) const {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      const bool dereferences = m_code[at] == "*" && isAmong(m_code[at - 1], "; { } ( ) = , else");
      const bool calls = m_code.isName(at) && isAmong(m_code[at + 1], "( <") &&
                         (m_function.callees->contains(m_code[at]) || m_code[at].starts_with("atomic"));
      const bool setsGlobal = m_code.isName(at) && m_code[at + 1].ends_with('=') &&
                              isAmong(m_code[at - 1], "; { } )") && !m_function.variables.contains(m_code[at]);
      if (dereferences || calls || setsGlobal || isAmong(m_code[at], "[ ->")) return true;
    }
    return false;
  }

  const Code& m_code;
  const MacroExpander& m_macros;
  FunctionContext m_function;
  ExpressionNoter m_expressions;
  bool m_returnsValue = false;  // As opposed to nothing, a reference or plain data.
  int m_nesting = 0;
};

bool isDeviceFunction(const Declaration& declaration) {
  return declaration.body &&
         (declaration.kind == Declaration::Kind::Kernel || declaration.kind == Declaration::Kind::DeviceFunction);
}

int bracketDepth(const Code& code, TokenRange range) {
  int depth = 0;
  int deepest = 0;
  int prefixes = 0;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    depth += code.opens(at) - isAmong(code[at], ") ] }");
    prefixes = isAmong(code[at], "* & - + ! ~ ++ --") ? prefixes + 1 : 0;
    deepest = std::max(deepest, depth + prefixes);
  }
  return deepest;
}

std::vector<const Declaration*> functionsOf(const SourceFiles& sources, const Outline& outline, std::size_t file) {
  std::vector<const Declaration*> functions = flatten(outline);
  std::erase_if(functions, [&](const Declaration* each) {
    return each->file != file || !isDeviceFunction(*each) ||
           bracketDepth(sources.files[file].code, *each->body) > kMaxNesting;
  });
  return functions;
}

/// Overloads share an entry, which keeps only what they agree on.
Callees calleesOf(const SourceFiles& sources, const Outline& outline) {
  Callees callees;
  for (const Declaration* function : flatten(outline)) {
    if (!isDeviceFunction(*function) || function->names.empty()) continue;
    std::vector<std::string> names;
    for (const Declarator& parameter : parametersOf(sources, *function)) {
      const bool isCopied = !sources.files[function->file].code.has(parameter.tokens, "& && ... (");
      names.push_back(isCopied && !isReal(parameter) ? parameter.name : "");
    }
    std::vector<std::string>& agreed = callees.try_emplace(function->names.front(), names).first->second;
    agreed.resize(std::min(agreed.size(), names.size()));
    for (std::size_t i = 0; i < agreed.size(); ++i) {
      if (agreed[i] != names[i]) agreed[i].clear();
    }
  }
  return callees;
}

/// SourceFiles has emptied the directive lines, which the edits leave alone. This puts them back.
std::string withDirectives(const std::string& edited, std::string_view original) {
  const std::vector<Span> lines = splitLines(edited);
  const std::vector<Span> originalLines = splitLines(original);
  TextEdits edits;
  for (std::size_t i = 0; i < std::min(lines.size(), originalLines.size()); ++i) {
    const std::string_view line = originalLines[i].in(original);
    if (trimmed(line).starts_with("//@")) edits.push_back({lines[i], std::string(line)});
  }
  return applyEdits(edited, std::move(edits));
}

/// Applies `editsOf(sources, outline, file)` to each file within reach.
template <class EditsOf>
void rewrite(NotedSource& noted, NoteReach reach, EditsOf editsOf) {
  const SourceFiles sources(noted.source, noted.headers);
  const Outline outline = outlineOf(sources);
  for (std::size_t file = 0; file < (reach == NoteReach::OwnFile ? 1 : sources.files.size()); ++file) {
    std::string& text = file == 0 ? noted.source.text : noted.headers[sources.files[file].path];
    text = applyEdits(sources.files[file].text, editsOf(sources, outline, file));
  }
}

}  // namespace

NotedSource addNotes(const Source& source, NoteReach reach) {
  NotedSource noted{source};
  rewrite(noted, reach, [](const SourceFiles& sources, const Outline& outline, std::size_t file) {
    const MacroExpander macros(sources, file);
    TextEdits edits;
    for (const Declaration* function : functionsOf(sources, outline, file)) {
      std::ranges::move(macros.expand(*function->body), std::back_inserter(edits));
    }
    return edits;
  });
  rewrite(noted, reach, [&](const SourceFiles& sources, const Outline& outline, std::size_t file) {
    const MacroExpander macros(sources, file);
    const Callees callees = calleesOf(sources, outline);
    NoteList notes(sources.files[file].code, file == 0, noted.notes);
    for (const Declaration* function : functionsOf(sources, outline, file)) {
      StatementNoter(sources, *function, macros, callees, notes).block(*function->body);
    }
    return notes.edits();
  });
  noted.source.text = withDirectives(noted.source.text, source.text);
  return noted;
}

}  // namespace gridlens::cuda
