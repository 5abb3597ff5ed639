#include "core/session/translating.hpp"

#include "core/languages/launch_alone.hpp"
#include "core/languages/launch_text.hpp"
#include "core/queries/translation.hpp"

namespace gridlens::session {

std::vector<Translation> translationsOf(const Launch& launch) { return translate(sketchOf(launch)); }

std::vector<Translation> translationsOf(std::string_view written, const std::vector<std::string>& settings) {
  return translate(readLaunch(written, settings));
}

std::vector<std::string> notationOf(const LaunchPlan& plan, std::size_t launch) {
  return explainNotation(plan, launch);
}

}  // namespace gridlens::session
