#pragma once

#include <QTableView>

#include "app/gui/views/table/listing_model.hpp"

namespace gridlens::gui {

/// Shows a listing, with rows that can be picked, copied and exported. It only asks for sorting; it does none.
class ListingView final : public QTableView {
  Q_OBJECT

 public:
  explicit ListingView(QWidget* parent = nullptr);

  ListingModel& listingModel() const { return *m_model; }
  /// Keeps the scroll position.
  void setListing(SharedListing listing, std::uint64_t page);
  /// Takes the rows' place.
  void setMessage(const QString& message);
  const QString& message() const { return m_message; }
  /// Selects the row at this place in the listing, on whichever page, without emitting `picked`.
  void selectPlace(std::optional<std::uint32_t> place);

  /// Writes all pages. A long export shows its progress and can be cancelled. Throws Error.
  void exportTo(const QString& path);

 signals:
  void picked(const gridlens::scenes::Target& target);
  void pointedAt(const gridlens::scenes::Target& target);

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void keyPressEvent(QKeyEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void changeEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void fitCells();
  void copyRows() const;

  ListingModel* m_model;
  QString m_message;
  bool m_quiet = false;  // The current row is moving, but not by the user's wish.
};

}  // namespace gridlens::gui
