#pragma once

#include <stop_token>

#include "app/gui/views/pictures/picture.hpp"
#include "core/queries/thread_activity.hpp"

namespace gridlens::gui {

/// "1000 working, 24 idle"
QString activityText(const ThreadCounts& counts);

/// The grid, a cell for each block.
class GridPicture final : public Picture {
 public:
  /// Throws Cancelled.
  GridPicture(std::shared_ptr<const ThreadActivity> activity, const Launch& launch, const std::stop_token& stop = {});

  /// The first block with a fault, else the first with idle threads, else 0.
  std::uint64_t mostTellingBlock() const { return m_mostTelling; }
  const std::shared_ptr<const ThreadActivity>& activity() const { return m_activity; }

  void shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t turns, Shade* shades) const override;
  CellText textAt(Cell cell) const override;
  QString describe(Cell cell) const override;
  Target targetAt(Cell cell) const override;
  std::vector<Outline> locate(const Target& target) const override;

 private:
  struct Summary {
    Shade shade;
    std::uint32_t firstTurn;
  };

  std::optional<std::uint64_t> numberAt(Cell cell) const;

  std::shared_ptr<const ThreadActivity> m_activity;
  Dim3 m_grid;
  Language m_language;
  std::vector<Summary> m_summaries;  // By slot.
  std::uint64_t m_lastRun = 0;
  std::uint64_t m_mostTelling = 0;
};

/// One block, a row for each warp and a column for each lane.
class BlockPicture final : public Picture {
 public:
  BlockPicture(std::shared_ptr<const ThreadActivity> activity, const Launch& launch, std::uint64_t block);

  void shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t turns, Shade* shades) const override;
  CellText textAt(Cell cell) const override;
  QString describe(Cell cell) const override;
  Target targetAt(Cell cell) const override;
  std::vector<Outline> locate(const Target& target) const override;
  std::vector<Outline> locateStep(std::uint64_t block, std::optional<unsigned> warp) const override;
  std::uint64_t blockAt(Cell cell) const override;

 private:
  std::optional<ThreadId> threadAt(Cell cell) const;

  std::shared_ptr<const ThreadActivity> m_activity;
  Dim3 m_grid;
  Language m_language;
  Dim3 m_size;
  std::uint64_t m_block;
};

}  // namespace gridlens::gui
