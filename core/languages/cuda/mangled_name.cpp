#include "core/languages/cuda/mangled_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "core/languages/cuda/code.hpp"

namespace gridlens::cuda {
namespace {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string text = demangled ? demangled.get() : name;
  for (const std::string_view hidden : {"(anonymous namespace)", "_INTERNAL_"}) {
    for (std::size_t at = text.find(hidden); at != std::string::npos; at = text.find(hidden, at)) {
      const std::size_t end = text.find("::", at);
      text.erase(at, end == std::string::npos ? end : end + 2 - at);
    }
  }
  return text;
}

/// A local name is _ZZ, its function's encoding, E, its own length and name, and perhaps a discriminator.
void readLocalName(const std::string& ptxName, SymbolName& symbol) {
  const std::string ending = 'E' + std::to_string(symbol.name.size()) + symbol.name;
  const std::size_t at = ptxName.rfind(ending);
  if (at == std::string::npos) return;
  symbol.function = "_Z" + ptxName.substr(3, at - 3);
  // An extern "C" function is encoded as its bare name.
  if (const std::string plain = demangle(symbol.function); plain.find('(') == std::string::npos) {
    symbol.function = plain.substr(plain.rfind(':') + 1);
  }
  const std::size_t digits = ptxName.find_first_not_of('_', at + ending.size());
  if (digits != std::string::npos) symbol.ordinal = std::strtoul(&ptxName[digits], nullptr, 10) + 1;
}

}  // namespace

SymbolName readSymbolName(const std::string& ptxName) {
  const std::string text = demangle(ptxName);
  const Code code{tokenizeCpp(text)};
  SymbolName symbol;
  TokenRange name{code[0] == "void" ? 1U : 0U, code.size()};
  for (std::size_t at = name.begin; at < code.size();) {
    if (code.isName(at)) symbol.name = code[at];
    if (code[at] == "(" && code.after(at) == code.size()) {
      name.end = at;
      symbol.parameters.emplace();
      for (const TokenRange& part : code.split(code.inside(at))) symbol.parameters->push_back(code.spell(part));
    }
    at = code[at] == "<" ? code.afterAngles(at).value_or(at + 1) : code.after(at);
  }
  symbol.qualified = code.spell(name);
  if (ptxName.starts_with("_ZZ")) readLocalName(ptxName, symbol);
  return symbol;
}

std::string withoutTemplateArguments(const std::string& name) {
  return std::string(trimmed(std::string_view(name).substr(0, name.find('<'))));
}

bool namesEntity(std::string_view written, std::string_view qualified) {
  if (written.starts_with("::")) return written.substr(2) == qualified;
  return qualified == written || qualified.ends_with("::" + std::string(written));
}

}  // namespace gridlens::cuda
