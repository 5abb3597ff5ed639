#include "core/report/trace_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text_edit.hpp"
#include "core/base/words.hpp"
#include "core/model/wording.hpp"
#include "core/report/json.hpp"
#include "core/scenes/steps/values.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens {
namespace {

using scenes::TracedValue;

/// Each watched field in scope after a step, with a value for each of the step's threads. It is empty where unset.
std::vector<std::pair<std::string, std::vector<TracedValue>>> watchedAfter(const Trace& trace, std::size_t number,
                                                                           const std::vector<std::string>& watched) {
  const Trace::Step& step = trace.steps[number];
  const Trace::Scope& scope = trace.scopes[step.scope];
  std::vector<std::pair<std::string, std::vector<TracedValue>>> all;
  for (const std::uint32_t each : scope.fields) {
    const Trace::Field& field = trace.fields[each];
    if (std::ranges::none_of(watched, [&](const std::string& name) { return namesField(name, field); })) continue;
    const Trace::Holding* holding = trace.holdingAt(number + 1, step.warp, scope.depth, each);
    std::vector<TracedValue> values;
    for (const unsigned lane : EachLane{step.lanes})
      values.push_back(holding && (holding->set & laneBit(lane)) != 0
                           ? scenes::fieldValue(trace, field, holding->bits[lane])
                           : TracedValue());
    all.emplace_back(field.name, std::move(values));
  }
  return all;
}

TracedValue valueLeftBy(const Trace& trace, std::uint32_t write) {
  const Trace::Access& access = trace.accesses[write];
  const Trace::Memory& memory = trace.memories[access.memory];
  return scenes::elementValue(memory.array, trace.bytesAfter(write, memory, access.element));
}

/// JSON has no infinity and no NaN, so those are strings.
Json tracedJson(const TracedValue& value) {
  return std::visit(
      [&]<class T>(const T& each) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>)
          return nullptr;
        else if constexpr (std::is_floating_point_v<T>)
          return std::isfinite(each) ? Json(static_cast<double>(each)) : Json(scenes::exactText(value));
        else
          return each;
      },
      value);
}

Json stepJson(const Trace& trace, std::size_t number, const std::vector<std::string>& watched) {
  const Trace::Step& step = trace.steps[number];
  Json json{{"line", step.line},        {"warp", step.warp},       {"threads", Json::array()},
            {"values", Json::object()}, {"writes", Json::array()}, {"barrier", step.passesBarrier}};
  for (const unsigned lane : EachLane{step.lanes}) json["threads"].push_back(step.warp * kWarpSize + lane);
  for (const auto& [name, values] : watchedAfter(trace, number, watched))
    for (const TracedValue& value : values) json["values"][name].push_back(tracedJson(value));
  for (const std::uint32_t each : step.accesses) {
    const Trace::Access& access = trace.accesses[each];
    if (!access.writes()) continue;
    json[access.isOutside ? "droppedWrites" : "writes"].push_back({{"buffer", trace.memories[access.memory].array.name},
                                                                   {"element", access.element},
                                                                   {"value", tracedJson(valueLeftBy(trace, each))},
                                                                   {"thread", access.thread}});
  }
  if (step.finding) json["finding"] = toString(trace.findings[*step.finding].kind);
  return json;
}

std::string valuesText(const std::vector<TracedValue>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const TracedValue& value : values) texts.push_back(value.index() == 0 ? "?" : scenes::exactText(value));
  const bool areAlike = texts.size() > 1 && std::ranges::count(texts, texts.front()) == std::ssize(texts);
  return areAlike ? texts.front() + " in each" : joined(texts, " ");
}

std::string writesText(const Trace& trace, const Trace::Step& step) {
  std::string text;
  for (const std::uint32_t each : step.accesses) {
    const Trace::Access& access = trace.accesses[each];
    if (!access.writes()) continue;
    const std::string value = scenes::exactText(valueLeftBy(trace, each));
    appendListed(text, trace.memories[access.memory].array.subscript(access.element) +
                           (value.empty() ? "" : " = " + value) + (access.isOutside ? " (dropped)" : ""));
  }
  return text;
}

}  // namespace

bool namesField(std::string_view watched, const Trace::Field& field) {
  return field.name.starts_with(watched) && (field.name.size() == watched.size() || field.name[watched.size()] == '.' ||
                                             field.name[watched.size()] == '[');
}

std::string textReport(const Trace& trace, const std::vector<std::string>& watched, TextStyle style) {
  std::string text = fmt::format("{}, {}: {}\n", safeForTerminal(spellingOf(trace.launch)),
                                 scenes::blockText(trace.block, trace.launch.grid, trace.launch.language),
                                 counted(trace.steps.size(), "step"));
  const std::size_t digits = std::to_string(trace.steps.size()).size();
  const auto addDetail = [&](const std::string& detail) {
    text += std::string(digits + 4, ' ') + safeForTerminal(detail) + '\n';
  };
  for (std::size_t number = 0; number < trace.steps.size(); ++number) {
    const Trace::Step& step = trace.steps[number];
    text += fmt::format("{:>{}}  warp {}, {} {}, line {}: {}\n", number + 1, digits, step.warp,
                        std::has_single_bit(step.lanes) ? "thread" : "threads",
                        scenes::numbersText(step.lanes, step.warp * kWarpSize), step.line,
                        style.paint("1", safeForTerminal(trace.textOf(step.line))));
    for (const auto& [name, values] : watchedAfter(trace, number, watched))
      addDetail(name + " = " + valuesText(values));
    if (const std::string writes = writesText(trace, step); !writes.empty()) addDetail("writes " + writes);
    if (step.finding) addDetail(fmt::format("finding: {}", toString(trace.findings[*step.finding].kind)));
    if (step.passesBarrier) addDetail("the block passes the barrier");
  }
  return text;
}

std::string jsonReport(const Trace& trace, const std::vector<std::string>& watched) {
  const Json head{{"format", kReportFormat},
                  {"kernel", trace.launch.kernel},
                  {"block", toJson(trace.launch.grid.indexOf(trace.block))},
                  {"finished", trace.whyUnfinished.empty()}};
  // Step by step, since the tree of a long trace would take gigabytes.
  std::string text = dump(head);
  text.replace(text.rfind('}'), std::string::npos, ",\"steps\":[");
  for (std::size_t number = 0; number < trace.steps.size(); ++number)
    text.append(number == 0 ? "\n" : ",\n").append(trimmed(dump(stepJson(trace, number, watched))));
  return text + "]}\n";
}

}  // namespace gridlens
