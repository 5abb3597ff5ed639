#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <stop_token>
#include <string>

#include "core/model/explanation.hpp"
#include "core/scenes/listing.hpp"
#include "core/scenes/steps/stepped_block.hpp"
#include "core/session/sharing.hpp"
#include "core/session/viewer/shown_run.hpp"

// All of these throw Error or Cancelled.

namespace gridlens::viewer {

inline constexpr std::int64_t kTileSide = 128;  // Samples of a picture.
inline constexpr std::int64_t kPatchSide = 32;  // Cells whose words come together.
inline constexpr std::uint32_t kRowsOnPage = 64;
inline constexpr std::size_t kMomentsInReel = 32;

/// The last few values that were made.
template <class Value, std::size_t Most>
class Recent {
 public:
  Value get(const std::string& key, const std::function<Value()>& make) {
    const auto found = std::ranges::find(m_kept, key, &std::pair<std::string, Value>::first);
    if (found == m_kept.end())
      m_kept.emplace_front(key, make());
    else
      m_kept.splice(m_kept.begin(), m_kept, found);
    if (m_kept.size() > Most) m_kept.pop_back();
    return m_kept.front().second;
  }

 private:
  std::list<std::pair<std::string, Value>> m_kept;
};

/// Answers the view's requests about one run, which must outlive it. It remembers what takes a replay.
class Answers {
 public:
  explicit Answers(const ShownRun& run, std::stop_token stop = {}) : m_run(run), m_stop(std::move(stop)) {}

  Json answer(const Json& request);

 private:
  // In picture_answers.cpp.
  ShownLaunch asWritten(const Json& request);
  ElementMaps mapsOf(const Json& request);
  scenes::Sheet sheetOf(const Json& request);
  /// One that has colours for these cells, if that is quick.
  scenes::SharedPicture pictureFor(const Json& request, const scenes::CellRect& wanted);
  Json sheet(const Json& request);
  Json tile(const Json& request);
  Json patch(const Json& request, bool ofNumbers);
  Json rows(const Json& request);

  // In step_answers.cpp.
  std::shared_ptr<const scenes::SteppedBlock> steppedOf(const Json& request);
  Json trace(const Json& request);
  Json reel(const Json& request);

  const ShownRun& m_run;
  std::stop_token m_stop;
  Recent<ShownLaunch, 2> m_asWritten;
  Recent<ElementMaps, 8> m_maps;
  Recent<scenes::Sheet, 32> m_sheets;
  Recent<scenes::SharedListing, 2> m_listings;
  Recent<std::shared_ptr<const scenes::SteppedBlock>, 2> m_stepped;
};

// In overview.cpp.
Json overviewOf(const ShownRun& run, const session::PageStart& start = {}, bool isForOthers = false);
/// With the lines that an assignment hides emptied, so that all keep their numbers.
std::string withoutHiddenLines(std::string_view text, const std::string& file);
Json launchJson(const ShownRun& run, const Entry& entry, const session::PageStart& start = {});
/// The elements and threads that the entry's findings name.
std::vector<scenes::Target> targetsOfFindings(const ShownRun& run, const Entry& entry);

// In answers.cpp.
/// `closing` is a last line.
Json inspectionOf(const Entry& entry, const scenes::Target& target, const Explanation* explanation,
                  const std::string& closing = {});

// In sliders.cpp.
Json slidersOf(const Entry& entry);
/// The run again, with the request's "values".
ShownRun adjusted(const ShownRun& run, const Json& request);
/// With the hints that are found within a moment.
ShownRun withQuickHints(ShownRun run);

// In assets.cpp.
std::string script();
std::string styleSheet();
Json paletteJson();

// In page.cpp.
std::string pageOf(const ShownRun& run, const session::PageStart& start, const std::stop_token& stop = {},
                   const Progress& progress = {});
/// Each line of `answers` is a request, a tab and its answer. `report` is for readers that run no script.
std::string htmlAround(std::string_view answers, std::string_view report);

}  // namespace gridlens::viewer
