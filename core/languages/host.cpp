#include "core/languages/host.hpp"

#include "core/directives/language.hpp"
#include "core/languages/program/program.hpp"
#include "core/languages/python/interpreter.hpp"

namespace gridlens {

bool isHosted(const Source& source) {
  if (source.captured) return false;
  if (python::isScript(source)) return true;
  return languageOf(source.file, source.text) == Language::Cuda && program::isWholeProgram(source);
}

bool runsHostCode(const Source& source) {
  return isHosted(source) || (!source.captured && languageOf(source.file, source.text) == Language::Triton);
}

Host makeHost(const Source& source, const std::stop_token& stop) {
  return python::isScript(source) ? python::scriptHost(source) : program::makeHost(source, stop);
}

}  // namespace gridlens
