#pragma once

#include <stop_token>

#include "core/model/block_cover.hpp"
#include "core/model/hosted_run.hpp"
#include "core/scenes/colouring.hpp"

// Makes each picture from the answer to a query. What takes a stop token throws Cancelled.

namespace gridlens {
class ElementMap;
struct Placement;
struct ThreadActivity;
}  // namespace gridlens

namespace gridlens::scenes {

struct ElementStyle {
  Colouring colouring = Colouring::Block;  // One of elementColourings().
  bool ofReaders = false;                  // Whom to show where an array has both writers and readers.
  std::int64_t rowLength = 0;              // Wraps the flat order at this length; 0 for the array's own shape.
  std::optional<std::uint64_t> slice;      // Empty for all.

  bool operator==(const ElementStyle&) const = default;
};

/// One array, coloured by who touched it or by what it holds.
SharedPicture elementPicture(std::shared_ptr<const ElementMap> map, const Launch& launch, const ElementStyle& style,
                             const std::stop_token& stop);
/// The same for several, with one scale for their counts.
std::vector<SharedPicture> elementPictures(const std::vector<std::shared_ptr<const ElementMap>>& maps,
                                           const Launch& launch, const ElementStyle& style,
                                           const std::stop_token& stop);
/// 3 or 4 for an array that is shaped like a colour image, else 1.
std::int64_t channelsOf(const Array& array);
/// Whether somebody who has chosen no colouring would expect to see the array as an image.
bool looksLikeImage(const Array& array);
/// What to select for an element: one of a shared array comes with its block.
Target targetOf(const ElementMap& map, std::int64_t element);

struct TilingStyle {
  Colouring colouring = Colouring::Block;  // One of tilingColourings().
  std::optional<std::uint64_t> slice;      // Empty for all, if they are few.
  std::optional<CellRect> inView;          // Empty for everything.
};

/// Whether all z slices can stand side by side.
bool fitsAllSlices(const Tiling& tiling);
/// A grid of blocks over the data, under its Ceiling arithmetic. Its colours are what the diagnostic kernel reports
/// around the part in view. Where that takes too many threads, the blocks are a plain chequerboard.
/// Where blocks have tiles of their own, it shows those, and the threads that reached each element. Throws Error.
Sheet tilingSheet(const BlockCover& cover, const TilingStyle& style, const RunOptions& options,
                  const std::stop_token& stop);
/// Where the target's thread, or else its block, stands in the tiling.
std::optional<Dim3> positionOf(const BlockCover& cover, const Target& target);
/// What a block covers, and the Ceiling arithmetic of each axis, a line each.
std::vector<std::string> describeCover(const BlockCover& cover);
/// The overhang and its share, and what rounding down would leave.
std::string describeOverhang(const BlockCover& cover);
/// A cell for each block, coloured by where or when the device ran it.
Sheet placementSheet(Placement placement, const Dim3& grid, Colouring colouring);

/// What the threads of a launch did. It is kept, so that turning to another block costs no replay.
struct ThreadSurvey {
  std::shared_ptr<const ThreadActivity> activity;
  SharedPicture grid;                  // A cell for each block.
  std::uint64_t mostTellingBlock = 0;  // The first with a fault, else the first with idle threads.
};

ThreadSurvey surveyThreads(ThreadActivity activity, const Launch& launch, const std::stop_token& stop);
/// The grid, and beside it one block: a row for each warp and a column for each lane.
Sheet threadSheet(const ThreadSurvey& survey, const Launch& launch, std::uint64_t block);

/// A row for each call of the host code, and a column for each buffer.
Sheet hostSheet(const HostedRun& hosted);

}  // namespace gridlens::scenes
