#pragma once

#include <QAbstractTableModel>

#include "app/gui/views/scenes.hpp"
#include "core/scenes/listing.hpp"

namespace gridlens::gui {

/// One page of a listing. QTableView slows with the number of rows, and hangs past 2^31 pixels of them.
class ListingModel final : public QAbstractTableModel {
 public:
  static constexpr std::uint32_t kPageRows = 1 << 20;

  using QAbstractTableModel::QAbstractTableModel;

  /// Null for none. A page past the end shows the last.
  void setListing(SharedListing listing, std::uint64_t page);
  const SharedListing& listing() const { return m_listing; }
  std::uint32_t page() const { return m_first / kPageRows; }
  std::uint32_t pageCount() const;
  /// The place in the listing of the model's first row.
  std::uint32_t firstPlace() const { return m_first; }

  Target targetAt(int row) const;
  /// Tints the row at this place in the listing.
  void setHovered(std::optional<std::uint32_t> place);

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  SharedListing m_listing;
  std::uint32_t m_first = 0;
  int m_hoveredRow = -1;
};

}  // namespace gridlens::gui
