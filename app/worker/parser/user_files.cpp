#include "app/worker/parser/user_files.hpp"

#include <algorithm>
#include <filesystem>

#include "app/worker/headers.hpp"

namespace gridlens::worker {
namespace {

struct Place {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;

  bool operator==(const Place&) const = default;
};

template <auto locate>
Place placeBy(CXSourceLocation location) {
  Place place;
  locate(location, &place.file, &place.line, nullptr, &place.offset);
  return place;
}

/// The use of the outermost macro.
constexpr auto expansionOf = placeBy<clang_getExpansionLocation>;
/// The same, but a macro's argument is where it is written.
constexpr auto writtenPlaceOf = placeBy<clang_getFileLocation>;

CXSourceLocation beginOf(CXCursor cursor) { return clang_getRangeStart(clang_getCursorExtent(cursor)); }
CXSourceLocation endOf(CXCursor cursor) { return clang_getRangeEnd(clang_getCursorExtent(cursor)); }

std::string pathOf(CXFile file) { return std::filesystem::path(textOf(clang_getFileName(file))).lexically_normal(); }

std::string_view contentsOf(CXTranslationUnit unit, CXFile file) {
  std::size_t size = 0;
  const char* text = clang_getFileContents(unit, file, &size);
  return text != nullptr ? std::string_view(text, size) : "";
}

}  // namespace

UserFiles::UserFiles(CXTranslationUnit unit, const std::string& source, const std::vector<CXCursor>& topLevel)
    : m_unit(unit) {
  add(clang_getFile(unit, source.c_str()));
  for (const CXCursor cursor : topLevel) {
    if (cursor.kind == CXCursor_InclusionDirective) addInclude(cursor);
    if (cursor.kind == CXCursor_MacroDefinition) addMacro(cursor);
    if (cursor.kind != CXCursor_MacroExpansion) continue;
    const Place begin = writtenPlaceOf(beginOf(cursor));
    if (const auto file = indexOf(begin.file))
      m_macroEnds[*file].insert(m_macroUses[*file][begin.offset] = writtenPlaceOf(endOf(cursor)).offset);
  }
  for (std::size_t file = 0; file < files.size(); ++file) {
    findSkipped(file);
    m_tokens.push_back(tokenizeCpp(contentsOf(unit, m_handles[file])));
  }
  markUndefinedMacros();
  for (std::vector<CppToken>& tokens : m_tokens)
    std::erase_if(tokens, [](const CppToken& token) { return token.kind == CppToken::Kind::Preprocessor; });
}

std::optional<std::size_t> UserFiles::indexOf(CXFile file) const {
  if (const auto found = m_indices.find(file); found != m_indices.end()) return found->second;
  // One file has a handle for each path that it was reached by.
  const auto same = std::ranges::find_if(m_handles, [&](CXFile known) { return clang_File_isEqual(known, file) != 0; });
  if (same == m_handles.end() || pathOf(*same) != pathOf(file)) return {};
  return same - m_handles.begin();
}

std::optional<std::size_t> UserFiles::add(CXFile file) {
  if (const auto known = indexOf(file)) return known;
  std::string path = pathOf(file);
  const auto holdsIt = [&](std::string_view folder) { return path.starts_with(folder); };
  if (!files.empty() && (file == nullptr || holdsIt(kStandInFolder) || std::ranges::any_of(toolkitHeaders(), holdsIt)))
    return {};
  m_indices[file] = files.size();
  m_handles.push_back(file);
  m_macroUses.emplace_back();
  m_macroEnds.emplace_back();
  files.push_back({std::move(path), std::string(contentsOf(m_unit, file))});
  return files.size() - 1;
}

void UserFiles::addInclude(CXCursor directive) {
  const Place begin = expansionOf(beginOf(directive));
  const auto from = indexOf(begin.file);
  if (!from) return;
  // The extent ends early where a macro gives the name.
  const std::string_view rest = std::string_view(files[*from].text).substr(begin.offset);
  std::size_t end = std::max(expansionOf(endOf(directive)).offset, begin.offset + 1);
  if (const char last = files[*from].text[end - 1]; last != '"' && last != '>')
    end = begin.offset + std::min({rest.find_first_of("\r\n"), rest.find("/*"), rest.size()});
  syntax::Include include{
      {begin.offset, end}, nameOf(directive), add(clang_getIncludedFile(directive)), static_cast<int>(begin.line)};
  files[*from].includes.push_back(std::move(include));
}

void UserFiles::addMacro(CXCursor definition) {
  const Place begin = expansionOf(beginOf(definition));
  const auto file = indexOf(begin.file);
  if (!file && (begin.file == nullptr || pathOf(begin.file) != kDefinesFile)) return;
  const std::string_view text =
      Span{begin.offset, expansionOf(endOf(definition)).offset}.in(contentsOf(m_unit, begin.file));
  const std::vector<CppToken> tokens = tokenizeCpp(text);
  if (tokens.empty()) return;
  syntax::Macro macro{.name = nameOf(definition), .file = file, .line = file ? static_cast<int>(begin.line) : 0};
  macro.takesArguments = tokens.size() > 1 && tokens[1].text == "(" && tokens[1].offset == tokens[0].end();
  const std::size_t first = macro.takesArguments ? closingToken(tokens, 1) + 1 : 1;
  macro.span = {begin.offset + (first < tokens.size() ? tokens[first].offset : text.size()),
                begin.offset + text.size()};
  for (std::size_t at = first; at < tokens.size(); ++at) {
    if (at > first && tokens[at].offset > tokens[at - 1].end()) macro.body += ' ';
    macro.body += tokens[at].text;
  }
  macros.push_back(std::move(macro));
}

/// A header that is read twice skips all of itself the second time, so only the first reading counts.
void UserFiles::findSkipped(std::size_t file) {
  CXSourceRangeList* ranges = clang_getAllSkippedRanges(m_unit);
  for (unsigned i = 0; i < ranges->count; ++i) {
    const CXSourceLocation location = clang_getRangeStart(ranges->ranges[i]);
    const Place begin = expansionOf(location);
    if (indexOf(begin.file) != file) continue;
    if (clang_equalLocations(location, clang_getLocationForOffset(m_unit, begin.file, begin.offset)) == 0) continue;
    files[file].skipped.push_back({begin.offset, expansionOf(clang_getRangeEnd(ranges->ranges[i])).offset});
  }
  clang_disposeSourceRangeList(ranges);
}

/// libclang does not list #undef, so this finds those that follow a definition in its own file.
void UserFiles::markUndefinedMacros() {
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const CppToken& line : m_tokens[file]) {
      if (line.kind != CppToken::Kind::Preprocessor) continue;
      const std::vector<CppToken> words = tokenizeCpp(line.text.substr(1));
      const auto hides = [&](Span span) { return span.begin <= line.offset && line.offset < span.end; };
      if (words.size() < 2 || words[0].text != "undef" || std::ranges::any_of(files[file].skipped, hides)) continue;
      for (syntax::Macro& macro : macros) {
        if (macro.name == words[1].text && (!macro.file || (macro.file == file && macro.span.begin < line.offset)))
          macro.isUndefinedLater = true;
      }
    }
  }
}

bool UserFiles::holds(CXCursor cursor) const {
  return indexOf(expansionOf(clang_getCursorLocation(cursor)).file).has_value();
}

void UserFiles::place(CXCursor cursor, syntax::Node& node) const {
  const Place begin = writtenPlaceOf(beginOf(cursor));
  const Place end = writtenPlaceOf(endOf(cursor));
  const auto file = indexOf(begin.file);
  if (!file) return;
  node.file = *file;
  node.line = static_cast<int>(begin.line);
  node.span = {begin.offset, end.file == begin.file ? std::max(end.offset, begin.offset) : begin.offset};
  node.isWritten = end.file == begin.file && end.offset > begin.offset;

  if (cursor.kind == CXCursor_CompoundStmt) {
    const Place spelled = placeBy<clang_getSpellingLocation>(beginOf(cursor));
    if (const auto home = indexOf(spelled.file); home && spelled != begin) node.inMacro = {*home, spelled.offset};
  }

  const std::map<std::size_t, std::size_t>& uses = m_macroUses[*file];
  // An end in a macro that another one's argument holds is given as the start of that macro's use.
  if (const auto use = uses.find(end.offset);
      use != uses.end() && end.file == begin.file && end != placeBy<clang_getSpellingLocation>(endOf(cursor))) {
    node.span.end = use->second;
    node.isWritten = end.offset >= begin.offset;
  }
  // What crosses the edge of a macro's argument has no text of its own.
  const auto first = uses.lower_bound(expansionOf(beginOf(cursor)).offset);
  for (auto use = first; use != uses.end() && use->first < std::max(node.span.end, node.span.begin + 1); ++use) {
    const bool startsWithin = use->first < node.span.begin && node.span.begin < use->second;
    const bool endsWithin = use->first < node.span.end && node.span.end < use->second;
    if (startsWithin == endsWithin && (!startsWithin || (node.isWritten && !spansArguments(node)))) continue;
    node.span = {std::min(node.span.begin, use->first), std::max(node.span.end, use->second)};
    node.isWritten = false;
  }
}

bool UserFiles::spansArguments(const syntax::Node& node) const {
  int depth = 0;
  for (const CppToken& token : tokensFrom(node.file, node.span.begin)) {
    if (token.offset >= node.span.end) break;
    depth += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
    if (depth < 0 || (depth == 0 && token.text == ",")) return true;
  }
  return false;
}

std::span<const CppToken> UserFiles::tokensFrom(std::size_t file, std::size_t offset) const {
  return {std::ranges::lower_bound(m_tokens[file], offset, {}, &CppToken::offset), m_tokens[file].end()};
}

CppToken UserFiles::tokenNear(std::size_t file, std::size_t offset, int steps) const {
  const std::size_t at = m_tokens[file].size() - tokensFrom(file, offset).size() + steps;
  return at < m_tokens[file].size() ? m_tokens[file][at] : CppToken{};
}

}  // namespace gridlens::worker
