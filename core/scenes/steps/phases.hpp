#pragma once

#include <vector>

#include "core/model/trace.hpp"

namespace gridlens::scenes {

/// A block's writes in rows, each with the cells that it was computed from: the diagram by which textbooks explain a
/// reduction, a scan or a tile.
///
/// A row holds the writes between two barriers. Phases that write nothing join the next. Where a phase uses its own
/// results, as a warp does between shuffles, it takes several rows. What no row above holds comes in a row of inputs.
struct Phases {
  struct Place {
    std::size_t row = 0;
    std::size_t cell = 0;

    auto operator<=>(const Place&) const = default;
  };
  struct Cell {
    std::size_t memory = 0;
    std::int64_t element = 0;
    std::uint32_t write = Trace::kNone;  // The one whose value it holds.
    bool isWrittenHere = false;
    std::vector<Place> sources;
  };
  struct Row {
    bool isOfInputs = false;
    unsigned firstPhase = 0;
    unsigned lastPhase = 0;
    std::uint32_t firstStep = 0;  // Of its writes.
    std::vector<Cell> cells;      // By memory and element.
  };

  std::vector<Row> rows;
  bool isCut = false;  // The later ones are left out.
};

Phases phasesOf(const Trace& trace);

}  // namespace gridlens::scenes
