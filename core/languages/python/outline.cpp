#include "core/languages/python/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/directives/python_text.hpp"

namespace gridlens::python {
namespace {

using Tokens = std::vector<CppToken>;

/// Each token's `offset` is its column.
Tokens tokensOf(std::string_view text) {
  const std::vector<Span> lines = splitLines(text);
  Tokens all = tokenizePython(text);
  for (CppToken& token : all) token.offset -= lines[token.line - 1].begin;
  return all;
}

struct Parameter {
  std::string_view name;
  bool isConstexpr = false;
  bool hasDefault = false;
};

struct Kernel {
  std::string_view name;
  std::vector<Parameter> parameters;
  Tokens body;
  bool isTuned = false;
};

/// `at` is the place of its `def`.
Kernel readKernel(const Tokens& tokens, std::size_t at) {
  Kernel kernel{tokens[at + 1].text};
  const std::size_t close = closingToken(tokens, at + 2);
  for (at += 3; at < close; ++at) {
    const std::string_view before = tokens[at - 1].text;
    if (tokens[at].kind == CppToken::Kind::Identifier && (before == "," || before == "("))
      kernel.parameters.push_back({tokens[at].text});
    if (kernel.parameters.empty()) continue;
    kernel.parameters.back().isConstexpr |= tokens[at].text == "constexpr";
    kernel.parameters.back().hasDefault |= tokens[at].text == "=";
  }
  for (++at; at < tokens.size() && tokens[at].offset > 0; ++at) kernel.body.push_back(tokens[at]);
  return kernel;
}

std::vector<Kernel> kernelsIn(const Tokens& tokens) {
  std::vector<Kernel> kernels;
  bool isJit = false;
  bool isTuned = false;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    isJit |= tokens[at].text == "jit";
    isTuned |= tokens[at].text == "autotune";
    if (tokens[at].text != "def") continue;
    if (isJit && tokens[at + 2].text == "(") {
      kernels.push_back(readKernel(tokens, at));
      kernels.back().isTuned = isTuned;
    }
    isJit = isTuned = false;
  }
  return kernels;
}

/// Whether the name is the first thing that a call of such a function is given.
bool opensCall(const Kernel& kernel, std::string_view name, std::string_view function) {
  for (std::size_t at = 2; at < kernel.body.size(); ++at)
    if (kernel.body[at].text == name && kernel.body[at - 1].text == "(" &&
        kernel.body[at - 2].text.starts_with(function))
      return true;
  return false;
}

class Proposal {
 public:
  void add(const Kernel& kernel) {
    std::string arguments;
    std::string_view tile;
    bool hasSkipped = false;
    for (const Parameter& parameter : kernel.parameters) {
      const bool isTile = parameter.isConstexpr && tile.empty();
      if (isTile) tile = parameter.name;
      const bool isSkipped = parameter.hasDefault || (parameter.isConstexpr && kernel.isTuned);
      hasSkipped |= isSkipped || parameter.isConstexpr;
      if (isSkipped) continue;
      arguments += fmt::format("{}{}{}{}", arguments.empty() ? "" : ", ", hasSkipped ? parameter.name : "",
                               hasSkipped ? "=" : "", valueFor(kernel, parameter));
    }
    const std::string grid = tile.empty() ? "(1,)" : fmt::format("lambda meta: (triton.cdiv(n, meta[\"{}\"]),)", tile);
    m_launches += fmt::format("#@ {}[{}]({})\n", kernel.name, grid, arguments);
  }

  std::string text() const { return m_launches.empty() ? "" : "#@ n = 1000\n" + m_buffers + m_launches; }

 private:
  std::string_view valueFor(const Kernel& kernel, const Parameter& parameter) {
    const std::string_view name = parameter.name;
    if (parameter.isConstexpr) return "256";
    const bool isWritten = opensCall(kernel, name, "store") || opensCall(kernel, name, "atomic_");
    if (!isWritten && !name.ends_with("ptr") && !opensCall(kernel, name, "load"))
      return name.find("stride") == std::string_view::npos ? "n" : "1";
    if (m_declared.insert(name).second) m_buffers += fmt::format("#@ float {}[n]{}\n", name, isWritten ? "" : " = i");
    return name;
  }

  std::set<std::string_view> m_declared;
  std::string m_buffers;
  std::string m_launches;
};

}  // namespace

bool launchesKernel(std::string_view text) {
  const Tokens tokens = tokensOf(text);
  const auto isCallOfSubscript = [](const CppToken& left, const CppToken& right) {
    return left.text == "]" && right.text == "(" && left.end() == right.offset;
  };
  return std::ranges::adjacent_find(tokens, isCallOfSubscript) != tokens.end();
}

std::string proposeTritonDirectives(std::string_view text) {
  const std::vector<Kernel> kernels = kernelsIn(tokensOf(text));
  Proposal proposal;
  for (const Kernel& kernel : kernels) {
    const auto callsIt = [&](const Kernel& other) {
      return std::ranges::count(other.body, kernel.name, &CppToken::text) != 0;
    };
    if (std::ranges::none_of(kernels, callsIt)) proposal.add(kernel);
  }
  return proposal.text();
}

}  // namespace gridlens::python
