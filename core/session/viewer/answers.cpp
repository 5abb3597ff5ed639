#include "core/session/viewer/answers.hpp"

#include <fmt/core.h>

#include <set>

#include "core/report/json.hpp"
#include "core/scenes/inspection.hpp"
#include "core/session/explaining.hpp"

namespace gridlens::viewer {
namespace {

Json wordsJson(const scenes::Words& words, const LaunchPlan& plan) {
  constexpr std::array kLooks{"", "strong", "muted", "error", "code"};
  if (words.link.isOnlyLine()) return {{"text", words.text}, {"line", words.link.line}};
  if (!words.link.empty()) return {{"text", words.text}, {"target", tokenOf(words.link, plan)}};
  if (words.look == scenes::Words::Look::Plain) return words.text;
  return {{"text", words.text}, {"look", kLooks.at(static_cast<std::size_t>(words.look))}};
}

Json inspect(const Entry& entry, const scenes::Target& target, const std::stop_token& stop) {
  const auto question = scenes::questionAbout(*entry.shown.run, entry.shown.index, target);
  if (!question) return inspectionOf(entry, target, nullptr);
  try {
    const Explanation explanation = session::explain(entry.source, *entry.shown.run, *question, stop);
    return inspectionOf(entry, target, &explanation);
  } catch (const Error& error) {
    return inspectionOf(entry, target, nullptr, error.diagnostics().front().message);
  }
}

}  // namespace

Json inspectionOf(const Entry& entry, const scenes::Target& target, const Explanation* explanation,
                  const std::string& closing) {
  const ShownLaunch& shown = entry.shown;
  scenes::Passage passage = scenes::headlineOf(*shown.run, shown.index, target);
  std::set<std::string> lit;
  Json json;
  if (explanation) {
    std::ranges::move(scenes::accountOf(*shown.run, shown.index, target, *explanation), std::back_inserter(passage));
    const auto& accesses = explanation->accesses;
    for (const ExplainedAccess& access : accesses)
      lit.insert(tokenOf(target.element ? scenes::threadOf(access, shown.launch())
                                        : scenes::elementOf(access, shown.plan(), shown.launch()),
                         shown.plan()));
    const auto owner =
        std::ranges::min_element(accesses, {}, [](const auto& access) { return access.access == AccessKind::Read; });
    if (target.element && owner != accesses.end())
      json["owner"] = tokenOf(scenes::threadOf(*owner, shown.launch()), shown.plan());
  }
  if (!closing.empty()) passage.push_back({{closing, scenes::Words::Look::Muted}});
  json["lit"] = lit;
  for (const scenes::TextLine& line : passage) {
    Json& parts = json["lines"].emplace_back(Json::array());
    for (const scenes::Words& words : line) parts.push_back(wordsJson(words, shown.plan()));
  }
  return json;
}

Json Answers::answer(const Json& request) {
  const std::string op = request.at("op");
  if (op == "overview") return overviewOf(m_run);
  if (op == "launch") return launchJson(m_run, m_run.entryOf(request));
  if (op == "sheet") return sheet(request);
  if (op == "tile") return tile(request);
  if (op == "numbers" || op == "cells") return patch(request, op == "numbers");
  if (op == "rows") return rows(request);
  if (op == "trace") return trace(request);
  if (op == "reel") return reel(request);
  if (op == "sliders") return slidersOf(m_run.entryOf(request));
  if (op == "inspect")
    return inspect(m_run.entryOf(request), targetNamed(request.at("target").get<std::string>()), m_stop);
  throw Error(fmt::format("there is no request '{}'", op));
}

}  // namespace gridlens::viewer
