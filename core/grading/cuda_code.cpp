// An answer is mostly a copy of the assignment, so both define the same names. Each such name goes one of three ways:
// the answer's copy is dropped since it is the same, or since the assignment relies on its own; or else it is renamed.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/base/words.hpp"
#include "core/compiler/device_code.hpp"
#include "core/grading/answer_code.hpp"

namespace gridlens::grading {
namespace {

using syntax::Kind;
using syntax::Node;

/// A top-level declaration or a #define.
struct Definition {
  Span span;
  NameSet declared;
  NameSet used;
  std::string spelling;            // Its scope and its tokens.
  std::vector<const Node*> nodes;  // None for a macro, and for what Clang could not read.
  bool isMacro = false;
  bool isHostCode = false;

  bool has(const auto& test) const { return std::ranges::any_of(nodes, test); }
  bool isFunction() const {
    return has([](const Node* node) { return node->is(Kind::Function); });
  }
};

bool overlap(const NameSet& some, const NameSet& others) {
  return std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
}

void addDeclaredNames(const Node& declaration, NameSet& names) {
  const bool isPlainName = tokenizeCpp(declaration.name).size() == 1;  // Not so an operator's.
  if (isPlainName && !declaration.is(Kind::OtherDeclaration)) names.insert(declaration.name);
  for (const Node* enumerator : declaration.childrenOf(Kind::Enumerator)) names.insert(enumerator->name);
}

Definition definitionAt(Span span, std::string_view code) {
  Definition definition{span};
  addNames(code, definition.used);
  for (const CppToken& token : tokenizeCpp(code)) appendListed(definition.spelling, token.text, " ");
  return definition;
}

std::vector<Definition> definitionsOf(const syntax::Tree& tree) {
  const std::string& text = tree.files[0].text;
  std::vector<Definition> all;
  for (const syntax::TopLevelPiece& piece : syntax::topLevelPiecesOf(tree)) {
    Definition& definition = all.emplace_back(definitionAt(piece.span, piece.span.in(text)));
    definition.nodes = piece.declarations;
    definition.isHostCode = !piece.isDeviceCode && std::ranges::all_of(piece.declarations, [](const Node* node) {
      return syntax::isForHostAlone(*node);
    });
    for (const Node* node : piece.declarations) addDeclaredNames(*node, definition.declared);
    if (!piece.declarations.empty()) definition.spelling += piece.declarations.front()->parent->qualifiedName();
  }
  for (const CppToken& line : tokenizeCpp(text)) {
    if (line.kind != CppToken::Kind::Preprocessor) continue;
    const std::vector<CppToken> words = tokenizeCpp(line.text.substr(1));
    if (words.size() < 2 || !isAmong(words[0].text, "define undef")) continue;
    Definition& macro = all.emplace_back(definitionAt(line.span(), line.text.substr(1)));
    macro.declared.emplace(words[1].text);
    macro.isMacro = true;
  }
  std::ranges::stable_sort(all, {}, [](const Definition& each) { return each.span.begin; });
  return all;
}

/// Adds what the definitions of these names use, and so on.
void addWhatTheyUse(NameSet& names, const std::vector<Definition>& definitions, const auto& counts) {
  for (std::size_t known = 0; std::exchange(known, names.size()) != names.size();)
    for (const Definition& each : definitions)
      if (counts(each) && overlap(each.declared, names)) names.insert(each.used.begin(), each.used.end());
}

/// Edits a text without moving anything, so that spans may overlap.
void erase(std::string& text, Span span) { text.replace(span.begin, span.size(), blanking(text, span).replacement); }

/// Its preprocessor lines stay, since an #if may end outside it.
void eraseCode(std::string& text, Span span) {
  const std::string before(span.in(text));
  erase(text, span);
  for (const CppToken& line : tokenizeCpp(before)) {
    if (line.kind != CppToken::Kind::Preprocessor) continue;
    const std::vector<CppToken> words = tokenizeCpp(line.text.substr(1));
    if (!words.empty() && isAmong(words[0].text, "if ifdef ifndef elif else endif"))
      text.replace(span.begin + line.offset, line.text.size(), line.text);
  }
}

class CudaJoiner {
 public:
  CudaJoiner(const Assignment& assignment, const AnswerText& answer, const std::stop_token& stop)
      : m_assignment(assignment),
        m_answer(answer),
        m_code{.assignment = assignment.source.text,
               .answer = withSpacesForDirectives(answer.text, assignment.language)},
        m_given(definitionsOf(*assignment.tree)) {
    syntax::Input input{answer.file, m_code.answer, assignment.source.includeFolders, assignment.source.defines};
    input.includeFolders.push_back(std::filesystem::path(assignment.tree->files[0].path).parent_path());
    m_tree = syntax::parse(input, stop);
  }

  AnswerCode join() && {
    requireFunctions();
    removeExercise();
    removeUnusedHiddenCode();
    findFixedNames();
    for (const Definition& each : definitionsOf(*m_tree)) settle(each);
    separateNames();
    placeIncludes();
    return std::move(m_code);
  }

 private:
  bool isExercise(const Definition& each) const {
    return each.isFunction() && overlap(each.declared, m_assignment.functions);
  }
  bool isHidden(const Definition& each) const { return m_assignment.isHidden(each.span.begin); }

  /// By words, so that a kernel which Clang could not read gets the compiler's message.
  void requireFunctions() const {
    NameSet words;
    for (const syntax::File& file : m_tree->files) addNames(file.text, words);
    NameSet kernels;
    for (const Node* function : m_tree->functions())
      if (function->isKernel()) kernels.insert(function->name);
    requireExercise(m_assignment, m_answer, words, kernels);
  }

  /// A declaration stays where the assignment's own code may call the function.
  void removeExercise() {
    for (Definition& each : m_given) {
      if (!isExercise(each)) continue;
      const Node& function = *each.nodes.front();
      const Node* body = function.part(syntax::Role::Body);
      if (!function.isWritten || (body != nullptr && body->inMacro))
        throw Error("a function that a macro makes cannot be the exercise", m_assignment.source.file, function.line);
      if (function.isKernel() && !m_assignment.hasHostCode) {
        eraseCode(m_code.assignment, each.span);
      } else {
        m_declared.insert(function.name);
        if (body == nullptr) continue;
        eraseCode(m_code.assignment, body->span);
        m_code.assignment[body->span.begin] = ';';
      }
      each.used.clear();
      addNames(each.span.in(m_code.assignment), each.used);
    }
  }

  /// The helpers of a hidden solution go with it. A hidden reference stays.
  void removeUnusedHiddenCode() {
    NameSet used = namesInKeptDirectives(m_assignment);
    for (const Definition& each : m_given)
      if (!isHidden(each) || each.declared.contains("main")) used.insert(each.used.begin(), each.used.end());
    addWhatTheyUse(used, m_given, [](const Definition&) { return true; });
    const bool keepsAny = std::ranges::any_of(m_given, [&](const Definition& each) {
      return isHidden(each) && !isExercise(each) && overlap(each.declared, used);
    });
    std::erase_if(m_given, [&](const Definition& each) {
      const bool isUsed = each.declared.empty() ? keepsAny : overlap(each.declared, used);
      if (!isHidden(each) || isUsed || each.isMacro) return false;
      eraseCode(m_code.assignment, each.span);
      return true;
    });
  }

  /// The constants, types and variables that the assignment's launches and the answer's kernels must agree on.
  void findFixedNames() {
    NameSet used = namesInKeptDirectives(m_assignment);
    for (const Definition& each : m_given) {
      const auto isVariableOfDevice = [](const Node* node) {
        return node->is(Kind::Variable) && node->has(syntax::kDevice | syntax::kConstant | syntax::kManaged);
      };
      if (isExercise(each) || (m_assignment.hasHostCode && each.isHostCode) || each.has(isVariableOfDevice))
        used.insert(each.used.begin(), each.used.end());
    }
    addWhatTheyUse(used, m_given, [](const Definition& each) { return !each.isFunction(); });
    for (const Definition& each : m_given)
      for (const std::string& name : each.declared)
        if (used.contains(name) && !each.isFunction() && !isHidden(each)) m_fixed.insert(name);
  }

  void settle(const Definition& own) {
    if (isExercise(own)) {
      if (overlap(own.declared, m_declared)) removeDefaults(*own.nodes.front());
      return;
    }
    const bool isSame = std::ranges::any_of(
        m_given, [&](const Definition& given) { return !isHidden(given) && given.spelling == own.spelling; });
    const bool givesHostCode =
        std::ranges::any_of(m_given, [&](const Definition& each) { return isExercise(each) && each.isHostCode; });
    const bool isUnwanted = own.declared.contains("main") || (own.isHostCode && !givesHostCode && !own.nodes.empty());
    const bool isFixed = !own.isFunction() && overlap(own.declared, m_fixed);
    if (isFixed && !isSame && !isUnwanted)
      m_code.notes.push_back(
          fmt::format("The answer changes {}, on which the assignment relies, so the assignment's is used.",
                      *own.declared.begin()));
    const bool isCopy = isSame && !overlap(own.used, m_changed) && !isOverloaded(own);
    if (isFixed || isUnwanted || (isCopy && !own.isMacro)) {
      own.isMacro ? erase(m_code.answer, own.span) : eraseCode(m_code.answer, own.span);
      return;
    }
    if (!isCopy) m_changed.insert(own.declared.begin(), own.declared.end());
    (own.isMacro ? m_ownMacros : m_ownNames).insert(own.declared.begin(), own.declared.end());
  }

  /// Functions of one name stay together, since they are renamed together.
  bool isOverloaded(const Definition& own) const {
    return own.isFunction() && !own.declared.empty() && std::ranges::count_if(m_tree->nodes, [&](const Node& node) {
                                                          return node.is(Kind::Function, *own.declared.begin());
                                                        }) > 1;
  }

  /// They may be given only once, and the assignment's declaration has them.
  void removeDefaults(const Node& function) {
    for (const Node* parameter : function.children) {
      if (!parameter->is(Kind::Parameter) && !parameter->is(Kind::TemplateParameter)) continue;
      const std::size_t equals = m_tree->textOf(*parameter).find('=');
      if (equals != std::string_view::npos) erase(m_code.answer, {parameter->span.begin + equals, parameter->span.end});
    }
  }

  bool isGivenHeader(const std::filesystem::path& header) const {
    const std::vector<syntax::File>& given = m_assignment.tree->files;
    return std::any_of(given.begin() + 1, given.end(), [&](const syntax::File& file) {
      return std::filesystem::path(file.path).filename() == header.filename();
    });
  }

  void separateNames() {
    const auto isOwn = [&](std::size_t file) { return file != 0 && !isGivenHeader(m_tree->files[file].path); };
    NameSet anyNames = m_ownNames;  // Of parameters and local variables too.
    for (const Node& node : m_tree->nodes) {
      if (!node.isDeclaration() || node.is(Kind::Namespace)) continue;
      if (isOwn(node.file) && node.parent->is(Kind::Namespace)) addDeclaredNames(node, m_ownNames);
      if (isOwn(node.file) || (node.file == 0 && !node.parent->is(Kind::Namespace))) anyNames.insert(node.name);
    }
    for (const syntax::Macro& macro : m_tree->macroDefinitions)
      if (macro.file && isOwn(*macro.file)) m_ownMacros.insert(macro.name);

    NameSet undefined;
    for (const auto& [name, macro] : m_assignment.tree->macros)
      if (macro.file && (m_ownMacros.contains(name) || anyNames.contains(name) ||
                         (macro.file == 0 && m_assignment.isHidden(macro.span.begin))))
        undefined.insert(name);
    NameSet renamed;
    for (const Node& node : m_assignment.tree->nodes) {
      if (node.parent == nullptr || !node.parent->is(Kind::Namespace) || node.is(Kind::Namespace)) continue;
      NameSet names;
      addDeclaredNames(node, names);
      for (const std::string& name : names) {
        const bool isKept = node.file != 0 || std::ranges::any_of(m_given, [&](const Definition& each) {
                              return each.declared.contains(name);
                            });
        const bool isSecret = node.file == 0 && node.is(Kind::Function) && m_assignment.isHidden(node.span.begin);
        if (isKept && (m_ownNames.contains(name) || isSecret) && !m_assignment.functions.contains(name))
          renamed.insert(name);
      }
    }
    for (const std::string& name : undefined) m_code.between += fmt::format("#undef {}\n", name);
    for (const std::string& name : renamed) m_code.between += fmt::format("#define {0} {1}{0}\n", name, kOwnPrefix);
  }

  /// The joined source stands in the assignment's folder, so the answer's own headers get their whole paths.
  void placeIncludes() {
    TextEdits edits;
    for (const syntax::Include& include : m_tree->files[0].includes) {
      const std::string_view written = include.span.in(m_code.answer);
      if (trimmed(written).empty() || std::ranges::count(edits, include.span, &TextEdit::span) > 0) continue;
      const bool isLibrary = !include.file && written.ends_with('>') && !include.name.starts_with('/') &&
                             include.name.find("..") == std::string::npos;
      if (!include.file && !isLibrary) continue;
      if (isLibrary) m_code.libraries.push_back({fmt::format("#include <{}>", include.name), include.line});
      edits.push_back(blanking(m_code.answer, include.span));
      if (include.file && !isGivenHeader(m_tree->files[*include.file].path))
        edits.back().replacement.insert(0, fmt::format("#include \"{}\"", m_tree->files[*include.file].path));
    }
    m_code.answer = applyEdits(m_code.answer, std::move(edits));
  }

  const Assignment& m_assignment;
  const AnswerText& m_answer;
  AnswerCode m_code;
  std::vector<Definition> m_given;
  std::shared_ptr<const syntax::Tree> m_tree;  // The answer's.
  NameSet m_declared;                          // The functions of the exercise that the assignment still declares.
  NameSet m_fixed;
  NameSet m_changed;  // What means something else in the answer.
  NameSet m_ownNames;
  NameSet m_ownMacros;
};

}  // namespace

AnswerCode cudaCodeOf(const Assignment& assignment, const AnswerText& answer, const std::stop_token& stop) {
  return CudaJoiner(assignment, answer, stop).join();
}

}  // namespace gridlens::grading
