// The steps of a block, in reels of moments. Little changes from one moment to the next, so only that is sent.

#include <cmath>

#include "core/report/json.hpp"
#include "core/session/stepping.hpp"
#include "core/session/viewer/answers.hpp"

namespace gridlens::viewer {
namespace {

using scenes::Drawing;

constexpr scenes::Room kWideRoom{54, 21};
constexpr scenes::Room kNarrowRoom{28, 26};

double rounded(double length) { return std::round(length * 100) / 100; }

/// Gives each drawing as its changes from the one before.
class Changes {
 public:
  explicit Changes(const LaunchPlan& plan) : m_plan(plan) {}

  Json to(Drawing drawing) {
    Json json{{"width", rounded(drawing.width)},
              {"height", rounded(drawing.height)},
              {"arrowSize", rounded(drawing.arrowSize)},
              {"focus", drawing.focus ? rounded(drawing.focus->y) : 0},
              {"boxes", changesOf(m_last.boxes, drawing.boxes)},
              {"labels", changesOf(m_last.labels, drawing.labels)},
              {"arrows", changesOf(m_last.arrows, drawing.arrows)}};
    m_last = std::move(drawing);
    return json;
  }

 private:
  static Json rectJson(const Drawing::Rect& rect) {
    return Json::array({rounded(rect.x), rounded(rect.y), rounded(rect.width), rounded(rect.height)});
  }

  Json partJson(const Drawing::Box& box) const {
    return Json::array({rectJson(box.rect), box.text, rounded(box.textSize), box.tone, box.shade, box.mark, box.tip,
                        tokenOf(box.target, m_plan), box.moment ? static_cast<std::int64_t>(*box.moment) : -1});
  }

  static Json partJson(const Drawing::Label& label) {
    return Json::array({rectJson(label.rect), label.text, rounded(label.size), label.tone, label.side});
  }

  static Json partJson(const Drawing::Arrow& arrow) {
    return Json::array(
        {rounded(arrow.from.x), rounded(arrow.from.y), rounded(arrow.to.x), rounded(arrow.to.y), arrow.tone});
  }

  template <class Part>
  Json changesOf(const std::vector<Part>& before, const std::vector<Part>& after) const {
    Json changed = Json::array();
    for (std::size_t at = 0; at < after.size(); ++at)
      if (at >= before.size() || before[at] != after[at]) changed.push_back(Json::array({at, partJson(after[at])}));
    return {{"count", after.size()}, {"changed", std::move(changed)}};
  }

  const LaunchPlan& m_plan;
  Drawing m_last;
};

scenes::StepPicture stepPictureNamed(const std::string& name) {
  if (name == "memory") return scenes::StepPicture::Memory;
  if (name == "phases") return scenes::StepPicture::Phases;
  if (name == "lanes") return scenes::StepPicture::Lanes;
  throw Error("steps are drawn as memory, phases or lanes");
}

}  // namespace

std::shared_ptr<const scenes::SteppedBlock> Answers::steppedOf(const Json& request) {
  return m_stepped.get(Json::array({request.at("launch"), request.at("block")}).dump(), [&] {
    const Entry& entry = m_run.entryOf(request);
    const std::uint64_t block = request.at("block");
    if (block >= entry.shown.launch().grid.volume()) throw Error("this launch has no such block");
    return session::stepThrough(entry.shown, entry.source, block, m_stop);
  });
}

Json Answers::trace(const Json& request) {
  const auto stepped = steppedOf(request);
  const auto& steps = stepped->trace().steps;
  Json json{{"steps", steps.size()}, {"barriers", Json::array()}, {"findings", Json::array()}};
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (steps[at].passesBarrier) json["barriers"].push_back(at + 1);
    if (steps[at].finding) json["findings"].push_back(at + 1);
  }
  return json;
}

Json Answers::reel(const Json& request) {
  const auto stepped = steppedOf(request);
  const Trace& traced = stepped->trace();
  const scenes::StepPicture which = stepPictureNamed(request.at("picture"));
  const scenes::Room room = request.at("isWide") ? kWideRoom : kNarrowRoom;
  const std::size_t first = request.at("reel").get<std::uint32_t>() * kMomentsInReel;
  if (first > traced.steps.size()) throw Error("this block has no such step");

  const LaunchPlan& plan = m_run.entryOf(request).shown.plan();
  Changes picture(plan);
  Changes variables(plan);
  Json moments = Json::array();
  for (scenes::Moment now{first}; now.steps < first + kMomentsInReel && now.steps <= traced.steps.size(); ++now.steps) {
    throwIfCancelled(m_stop);
    const auto view = scenes::StepView::at(traced, {}, now);
    Json stands = Json::array();
    for (const scenes::WarpStand& stand : standsAt(traced, now))
      stands.push_back({{"line", stand.line}, {"label", stand.label}, {"isCurrent", stand.isCurrent}});
    moments.push_back({{"caption", captionAt(traced, now)},
                       {"stands", std::move(stands)},
                       {"picture", picture.to(stepped->picture(which, view, room))},
                       {"variables", variables.to(stepped->variables(view, room.width))}});
  }
  return {{"width", room.width}, {"moments", std::move(moments)}};
}

}  // namespace gridlens::viewer
