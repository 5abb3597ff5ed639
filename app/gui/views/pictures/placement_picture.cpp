#include "app/gui/views/pictures/placement_picture.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/queries/gpu/placement.hpp"

namespace gridlens::gui {
namespace {

class PlacementPicture final : public Picture {
 public:
  PlacementPicture(std::vector<BlockPlace> places, const Dim3& grid, bool showsOrder)
      : m_places(std::move(places)),
        m_grid(grid),
        m_field(showsOrder ? &BlockPlace::order : &BlockPlace::multiprocessor),
        m_scale(ColourScale::ramp(0, std::ranges::max(m_places, {}, m_field).*m_field)) {
    layout = CellLayout(grid, CellLayout::suitableWrap(grid.x, 1));
    key = "placement";
    title = "grid";
    subtitle = qs(sizeText(grid)) + (grid.volume() == 1 ? " block" : " blocks");
    legend.push_back(m_scale.legend(showsOrder ? "starting order" : "multiprocessor"));
  }

  void shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t /*turns*/,
                Shade* shades) const override {
    for (const std::int64_t x : xs) {
      const auto block = numberAt({x, y});
      *shades++ = block ? m_scale.ofNumber(m_places[*block].*m_field) : shades::kNothing;
    }
  }

  CellText textAt(Cell cell) const override {
    const auto block = numberAt(cell);
    return block ? CellText{QString::number(m_places[*block].*m_field), shortPlaceText(*block, m_grid)} : CellText{};
  }

  QString describe(Cell cell) const override {
    const auto block = numberAt(cell);
    if (!block) return {};
    return QString("block %1 ran on multiprocessor %2, and started after %3")
        .arg(placeText(*block, m_grid))
        .arg(m_places[*block].multiprocessor)
        .arg(counted(m_places[*block].order, "other"));
  }

  Target targetAt(Cell cell) const override {
    const auto block = numberAt(cell);
    return block ? Target::ofBlock(*block) : Target{};
  }

  std::vector<Outline> locate(const Target& target) const override {
    if (!target.block || *target.block >= m_places.size()) return {};
    return outlineOf(layout.cellOf(m_grid.indexOf(*target.block)));
  }

 private:
  std::optional<std::uint64_t> numberAt(Cell cell) const {
    const auto position = layout.positionAt(cell);
    return position ? std::optional(m_grid.linear(*position)) : std::nullopt;
  }

  std::vector<BlockPlace> m_places;
  Dim3 m_grid;
  std::uint32_t BlockPlace::* m_field;
  ColourScale m_scale;
};

}  // namespace

Sheet placementSheet(const Tiling& tiling, std::size_t colouring, const RunOptions& options,
                     const std::stop_token& stop) {
  Placement placement = placeBlocks(tiling, options, stop);
  const QString heading =
      placement.gpuName.empty()
          ? "The CPU executor deals blocks out in turn. Only a GPU can show its own order."
          : QString("How the %1 dealt out the diagnostic kernel's blocks.").arg(qs(placement.gpuName));
  return {{std::make_shared<PlacementPicture>(std::move(placement.blocks), tiling.grid, colouring == 1)}, {heading}};
}

}  // namespace gridlens::gui
