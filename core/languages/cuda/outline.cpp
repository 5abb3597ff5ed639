#include "core/languages/cuda/outline.hpp"

#include <algorithm>

namespace gridlens::cuda {
namespace {

using Kind = Declaration::Kind;

constexpr int kMaxNesting = 64;

/// `words` and the macros that stand for one of them, such as `#define HD __host__ __device__`.
std::string withAliases(std::string words, const Macros& macros) {
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [name, macro] : macros) {
      if (isAmong(name, words) || std::ranges::none_of(tokenizeCpp(macro.body), [&](const CppToken& token) {
            return isAmong(token.text, words);
          })) {
        continue;
      }
      words += ' ' + name;
      grew = true;
    }
  }
  return words;
}

struct Markers {
  std::string kernel;
  std::string device;  // Includes `kernel`.
};

class Outliner {
 public:
  Outliner(const SourceFiles& sources, std::size_t file, const Markers& markers)
      : m_code(sources.files[file].code), m_macros(sources.macros), m_file(file), m_markers(markers) {}

  void readScope(TokenRange range, const std::string& scope, bool isClass, int nesting, Outline& into) const {
    if (nesting > kMaxNesting) return;
    for (std::size_t at = range.begin; at < range.end;) {
      if (isAmong(m_code[at], "; } ) ] : public protected private")) {
        ++at;
      } else if (const auto open = namespaceBrace(at)) {
        const std::size_t name = at + (m_code[at] == "inline" ? 2 : 1);
        const bool isNamed = m_code[at] != "extern" && name < *open;
        const std::string inner = isNamed ? scope + m_code.spell({name, *open}) + "::" : scope;
        readScope(m_code.inside(*open), inner, false, nesting + 1, into);
        at = m_code.after(*open);
      } else {
        into.push_back(readDeclaration({at, range.end}, scope, isClass, nesting));
        at = into.back().tokens.end;
      }
    }
  }

 private:
  /// What the scan of one declaration met outside all brackets.
  struct Shape {
    std::size_t head = 0;  // The first token after `template <…>`.
    std::size_t end = 0;
    bool isClosed = false;
    bool isClass = false;
    bool isAssigned = false;
    bool hasInitializerList = false;
    std::optional<std::size_t> classBody;
  };

  /// The brace of a namespace or an `extern "C"` block that starts here.
  std::optional<std::size_t> namespaceBrace(std::size_t at) const {
    if (m_code[at] == "extern" && m_code[at + 1].starts_with('"') && m_code[at + 2] == "{") return at + 2;
    if (m_code[at] == "inline") ++at;
    if (m_code[at] != "namespace") return {};
    while (m_code.isName(at) || m_code[at] == "::") ++at;
    return m_code[at] == "{" ? std::optional(at) : std::nullopt;
  }

  bool isMacroCall(std::size_t at) const {
    const auto macro = m_macros.find(m_code[at]);
    return macro != m_macros.end() && macro->second.takesArguments && m_code[at + 1] == "(";
  }

  /// The end of a macro call that is a whole declaration, such as DEFINE_KERNEL(float).
  std::optional<std::size_t> endOfLoneMacro(std::size_t at) const {
    if (!isMacroCall(at) || m_code.closing(at + 1) >= m_code.size()) return {};
    const std::size_t next = m_code.after(at + 1);
    const bool endsLine = next == m_code.size() || m_code.tokens[next].line > m_code.tokens[next - 1].line;
    return m_code[next] == ";" || (endsLine && m_code[next] != "{") ? std::optional(next) : std::nullopt;
  }

  Declaration readDeclaration(TokenRange rest, const std::string& scope, bool isMember, int nesting) const {
    Declaration declaration{.file = m_file, .scope = scope, .line = m_code.tokens[rest.begin].line};
    if (const auto end = endOfLoneMacro(rest.begin)) {
      declaration.tokens = {rest.begin, *end};
      return declaration;
    }
    const Shape shape = scan(rest, declaration);
    declaration.tokens = {rest.begin, shape.end};
    declaration.kind = classify(declaration, shape, isMember);
    if (shape.classBody && m_code[shape.head] != "enum") {
      readScope(m_code.inside(*shape.classBody), scope, true, nesting + 1, declaration.members);
    }
    return declaration;
  }

  Shape scan(TokenRange rest, Declaration& declaration) const {
    Shape shape{.head = rest.begin};
    while (m_code[shape.head] == "template" && m_code[shape.head + 1] == "<") {
      const auto end = m_code.afterAngles(shape.head + 1);
      if (!end) break;
      declaration.templateParameters = {shape.head + 2, *end - 1};
      shape.head = *end;
    }
    std::size_t at = shape.head;
    while (at < rest.end && !shape.isClosed) at = step(at, shape, declaration);
    shape.isClosed = shape.isClosed && at <= rest.end;
    shape.end = std::min(at, rest.end);
    return shape;
  }

  /// Takes in the token or bracket at `at`, and returns the one after it.
  std::size_t step(std::size_t at, Shape& shape, Declaration& declaration) const {
    const std::string_view text = m_code[at];
    const bool expectsName = !declaration.parameters && !shape.isAssigned;
    if ((isAttributeWord(text) && m_code[at + 1] == "(") || isMacroCall(at)) return m_code.after(at + 1);
    if (text == "operator" && expectsName) {
      std::size_t open = at + 2;
      while (open < m_code.size() && !isAmong(m_code[open], "( ;")) ++open;
      declaration.names = {"operator"};
      if (m_code[open] == "(") declaration.parameters = m_code.inside(open);
      return m_code[open] == "(" ? m_code.after(open) : open;
    }
    if (m_code.isName(at) && !shape.isAssigned) {
      shape.isClass = shape.isClass || isAmong(text, "struct class union enum");
      const std::size_t next = m_code[at + 1] == "<" ? m_code.afterAngles(at + 1).value_or(at + 1) : at + 1;
      if (m_code[next] == "(" && expectsName && !isAmong(m_code[next + 1], "* &")) {
        declaration.names = {std::string(text)};
        declaration.parameters = m_code.inside(next);
        declaration.line = m_code.tokens[at].line;
        return m_code.after(next);
      }
      if (isAmong(m_code[next], "= ; , [ { : final") && expectsName) declaration.names.emplace_back(text);
      return next;
    }
    if (text == "(" && isAmong(m_code[at + 1], "* &")) declaration.names.emplace_back(m_code[m_code.closing(at) - 1]);
    if (text == "{") readBraces(at, shape, declaration);
    if (text == ";") shape.isClosed = true;
    if (text == "=" || text == ",") shape.isAssigned = text == "=";
    if (text == ":" && declaration.parameters) shape.hasInitializerList = true;
    return m_code.after(at);
  }

  void readBraces(std::size_t open, Shape& shape, Declaration& declaration) const {
    if (shape.isAssigned || (shape.hasInitializerList && !isAmong(m_code[open - 1], ") }"))) return;
    if (shape.isClass && !declaration.parameters) {
      shape.classBody = open;
    } else if (declaration.parameters || m_code[open - 1] == ")") {
      declaration.body = m_code.inside(open);
      shape.isClosed = true;
    }
  }

  /// `using namespace cv;`, `namespace fs = std::filesystem;`
  bool opensHostNamespace(std::size_t at) const {
    const bool isAlias = m_code[at] == "namespace" && m_code[at + 2] == "=";
    if (!isAlias && (m_code[at] != "using" || m_code[at + 1] != "namespace")) return false;
    const std::size_t name = at + (isAlias ? 3 : 2);
    if (m_code[name] == "std") return m_code[name + 1] == "::" && m_code[name + 2] != "numbers";
    return isAmong(m_code[name], "torch at c10 pybind11 cv boost") ||
           (m_code[name] == "thrust" && m_code[name + 1] == "::");
  }

  Kind classify(const Declaration& declaration, const Shape& shape, bool isMember) const {
    const TokenRange all = declaration.tokens;
    if (!shape.isClosed) return m_code.has(all, m_markers.device) ? Kind::Verbatim : Kind::Host;
    const std::string_view first = m_code[shape.head];
    if (opensHostNamespace(shape.head)) return Kind::Host;
    if (isAmong(first, "static_assert namespace enum") || (first == "using" && m_code[shape.head + 1] == "namespace") ||
        (first == "typedef" && m_code[shape.head + 1] == "enum")) {
      return Kind::Verbatim;
    }
    // A host function may hold a __device__ lambda, so only what comes before the body counts.
    const TokenRange head{shape.head, declaration.body ? declaration.body->begin : shape.classBody.value_or(all.end)};
    const bool isFunction = declaration.parameters || declaration.body;
    if (m_code.has(head, m_markers.kernel)) return Kind::Kernel;
    if (m_code.has(head, m_markers.device)) return isFunction ? Kind::DeviceFunction : Kind::DeviceVariable;
    if (shape.isClass && !isFunction) return m_code.has(all, m_markers.device) ? Kind::Verbatim : Kind::Neutral;
    // A virtual function shapes its class, and a defaulted one serves both sides.
    if (isMember && (!isFunction || shape.isAssigned || m_code.has(head, "virtual"))) return Kind::Verbatim;
    if (m_code.has(head, "constexpr consteval typedef using concept")) return Kind::Neutral;
    return !declaration.body && !isMember && m_code.has(head, "const") ? Kind::Neutral : Kind::Host;
  }

  const Code& m_code;
  const Macros& m_macros;
  std::size_t m_file;
  const Markers& m_markers;
};

}  // namespace

Outline outlineOf(const SourceFiles& sources) {
  const Markers markers{withAliases("__global__", sources.macros),
                        withAliases("__global__ __device__ __constant__ __shared__ __managed__", sources.macros)};
  Outline outline;
  for (std::size_t file = 0; file < sources.files.size(); ++file) {
    Outliner(sources, file, markers).readScope({0, sources.files[file].code.size()}, "", false, 0, outline);
  }
  return outline;
}

std::vector<const Declaration*> flatten(const Outline& outline) {
  std::vector<const Declaration*> all;
  for (const Declaration& declaration : outline) {
    all.push_back(&declaration);
    const auto members = flatten(declaration.members);
    all.insert(all.end(), members.begin(), members.end());
  }
  return all;
}

std::vector<Declarator> parametersOf(const SourceFiles& sources, const Declaration& function) {
  const Code& code = sources.files[function.file].code;
  std::vector<Declarator> parameters;
  if (!function.parameters || code.spell(*function.parameters) == "void") return parameters;
  for (const TokenRange& part : code.split(*function.parameters)) parameters.push_back(readDeclarator(code, part));
  return parameters;
}

}  // namespace gridlens::cuda
