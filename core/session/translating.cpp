#include "core/session/translating.hpp"

#include "core/languages/launch_text.hpp"
#include "core/queries/translation.hpp"

namespace gridlens::session {

std::vector<Translation> translationsOf(const Launch& launch) { return translate(sketchOf(launch)); }

std::vector<Translation> translationsOf(std::string_view written, const std::vector<std::string>& settings) {
  return translate(readLaunch(written, settings));
}

}  // namespace gridlens::session
