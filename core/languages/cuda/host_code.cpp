#include "core/languages/cuda/host_code.hpp"

#include <algorithm>

#include "core/base/embedded.hpp"

namespace gridlens::cuda {
namespace {

using Kind = Declaration::Kind;

/// The names that the code which is kept mentions, through macros too.
class Usage {
 public:
  explicit Usage(const SourceFiles& sources) : m_sources(sources) {}

  void add(const Declaration& declaration) {
    const Code& code = m_sources.files[declaration.file].code;
    std::size_t from = declaration.tokens.begin;
    for (const Declaration& member : declaration.members) {
      add(code, {from, member.tokens.begin});
      if (member.kind != Kind::Host) add(member);
      from = member.tokens.end;
    }
    add(code, {from, declaration.tokens.end});
  }

  void add(std::string_view text) {
    m_unread.push_back(text);
    readMacros();
  }

  bool needs(const Declaration& declaration) const {
    if (declaration.kind != Kind::Neutral) return declaration.kind != Kind::Host;
    return declaration.names.empty() ||
           std::ranges::any_of(declaration.names, [&](const std::string& name) { return m_names.contains(name); });
  }

  bool needsFromStd(std::string_view name) const {
    return m_qualifiedByStd.contains(name) || (m_opensStd && m_applied.contains(name));
  }

 private:
  void add(const Code& code, TokenRange range) {
    read(code, range);
    readMacros();
  }

  /// Not by recursion, since a chain of macros may be of any length.
  void readMacros() {
    while (!m_unread.empty()) {
      const Code code{tokenizeCpp(m_unread.back())};
      m_unread.pop_back();
      read(code, {0, code.size()});
    }
  }

  void read(const Code& code, TokenRange range) {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (!code.isName(at)) continue;
      const std::string_view name = code[at];
      if (name == "std" && code[at - 1] == "namespace") m_opensStd = true;
      if (code[at - 1] == "::" && code[at - 2] == "std" && code[at - 4] != "cuda") m_qualifiedByStd.emplace(name);
      if (isAmong(code[at + 1], "< (") && !isAmong(code[at - 1], ":: . ->")) m_applied.emplace(name);
      if (!m_names.emplace(name).second) continue;
      for (auto [macro, end] = m_sources.macros.equal_range(name); macro != end; ++macro)
        m_unread.push_back(macro->second.body);
    }
  }

  const SourceFiles& m_sources;
  std::vector<std::string_view> m_unread;
  Names m_names;
  Names m_qualifiedByStd;
  Names m_applied;  // Unqualified, and called or given template arguments.
  bool m_opensStd = false;
};

/// Preprocessor lines stay, since they may matter to what follows.
void blank(const SourceFile& file, TokenRange range, std::string& text) {
  const Span span{file.code.tokens[range.begin].offset, file.code.tokens[range.end - 1].end()};
  std::replace_if(
      text.begin() + span.begin, text.begin() + span.end, [](char c) { return c != '\n' && c != '\t'; }, ' ');
  for (const CppToken& line : file.directives) {
    if (line.offset > span.begin && line.offset < span.end && readDirective(line)[0] != "pragma") {
      text.replace(line.offset, line.text.size(), line.text);
    }
  }
}

std::vector<std::string> standardHeadersFor(const Usage& usage) {
  constexpr std::string_view kFolder = "resources/headers/";
  std::vector<std::string> headers;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with(kFolder) || !file.path.substr(kFolder.size()).starts_with("std/")) continue;
    // Each ends in a list of using-declarations.
    const Code code{tokenizeCpp(file.text.substr(file.text.find("namespace std")))};
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (code[at + 1] != ";" || !usage.needsFromStd(code[at])) continue;
      headers.emplace_back(file.path.substr(kFolder.size()));
      break;
    }
  }
  return headers;
}

bool isHostLibrary(std::string_view header) {
  if (header.starts_with("thrust/"))
    return !isAmong(header, "thrust/complex.h thrust/functional.h thrust/pair.h thrust/tuple.h");
  return header.starts_with("cub/device/") ||
         isAmong(header.substr(0, header.find('/') + 1), "torch/ ATen/ c10/ pybind11/ opencv2/ boost/ GL/ GLFW/ SDL2/");
}

std::vector<std::string> hostHeadersOf(const SourceFiles& sources) {
  Names headers;
  for (const SourceFile& file : sources.files) {
    for (const CppToken& line : file.directives) {
      const auto name = includedName(line);
      if (!name) continue;
      const std::string_view header = Span{name->begin + 1, name->end - 1}.in(file.text);
      if (isHostLibrary(header)) headers.emplace(header);
    }
  }
  return {headers.begin(), headers.end()};
}

}  // namespace

DeviceCode blankHostCode(const SourceFiles& sources, const Outline& outline,
                         const std::vector<std::string>& instances) {
  Usage usage(sources);
  for (const std::string& instance : instances) usage.add(instance);
  std::vector<bool> kept(outline.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t i = outline.size(); i-- > 0;) {
      if (kept[i] || !usage.needs(outline[i])) continue;
      usage.add(outline[i]);
      kept[i] = grew = true;
    }
  }

  DeviceCode device{.hostHeaders = hostHeadersOf(sources), .headers = standardHeadersFor(usage)};
  for (const SourceFile& file : sources.files) device.texts.push_back(file.text);
  const auto remove = [&](const Declaration& declaration) {
    blank(sources.files[declaration.file], declaration.tokens, device.texts[declaration.file]);
  };
  for (std::size_t i = 0; i < outline.size(); ++i) {
    if (!kept[i]) remove(outline[i]);
    for (const Declaration* member : flatten(outline[i].members)) {
      if (member->kind == Kind::Host) remove(*member);
    }
  }
  return device;
}

}  // namespace gridlens::cuda
