#include "app/gui/views/table/listing_view.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QProgressDialog>
#include <QSaveFile>
#include <QScopedValueRollback>
#include <QScrollBar>

#include "app/gui/views/theme.hpp"
#include "app/gui/views/wording.hpp"

namespace gridlens::gui {
namespace {

constexpr std::uint32_t kRowsAtOnce = 20'000;
constexpr int kSampledRows = 16;

}  // namespace

ListingView::ListingView(QWidget* parent) : QTableView(parent), m_model(new ListingModel(this)) {
  setModel(m_model);
  setAccessibleName(tr("Table"));
  setFrameShape(QFrame::NoFrame);
  setSelectionBehavior(SelectRows);
  setSelectionMode(ContiguousSelection);
  setHorizontalScrollMode(ScrollPerPixel);
  setTabKeyNavigation(false);
  setWordWrap(false);
  setMouseTracking(true);
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setMinimumSectionSize(1);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setSortIndicatorShown(true);
  horizontalHeader()->setSortIndicatorClearable(true);
  horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
  // A click on a heading sorts. It must not also select a million cells.
  disconnect(horizontalHeader(), &QHeaderView::sectionPressed, this, nullptr);
  disconnect(horizontalHeader(), &QHeaderView::sectionEntered, this, nullptr);

  auto* copy = new QAction(tr("&Copy Rows"), this);
  auto* sortUp = new QAction(tr("&Sort by This Column"), this);
  connect(copy, &QAction::triggered, this, &ListingView::copyRows);
  connect(sortUp, &QAction::triggered, this, [this] {
    QHeaderView& header = *horizontalHeader();
    const int column = currentIndex().column();
    const bool isUp = header.sortIndicatorSection() == column && header.sortIndicatorOrder() == Qt::AscendingOrder;
    header.setSortIndicator(column, isUp ? Qt::DescendingOrder : Qt::AscendingOrder);
  });
  addActions({copy, sortUp});
  setContextMenuPolicy(Qt::ActionsContextMenu);

  connect(this, &QTableView::entered, this,
          [this](const QModelIndex& index) { emit pointedAt(m_model->targetAt(index.row())); });
  connect(this, &QTableView::viewportEntered, this, [this] { emit pointedAt({}); });
  connect(this, &QTableView::clicked, this,
          [this](const QModelIndex& index) { emit picked(m_model->targetAt(index.row())); });
}

void ListingView::setListing(SharedListing listing, std::uint64_t page) {
  const QScopedValueRollback quiet(m_quiet, true);
  const QPoint scrolled(horizontalScrollBar()->value(), verticalScrollBar()->value());
  m_message.clear();
  m_model->setListing(std::move(listing), page);
  fitCells();
  updateGeometries();
  horizontalScrollBar()->setValue(scrolled.x());
  verticalScrollBar()->setValue(scrolled.y());
}

void ListingView::setMessage(const QString& message) {
  setListing(nullptr, 0);
  m_message = message;
  viewport()->update();
}

void ListingView::fitCells() {
  const QFontMetrics metrics = fontMetrics();
  verticalHeader()->setDefaultSectionSize(metrics.height() * 4 / 3);
  const int rows = m_model->rowCount();
  for (int column = 0; column < m_model->columnCount(); ++column) {
    int width = metrics.size(0, m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()).width();
    for (int sample = 0; rows > 0 && sample <= kSampledRows; ++sample) {
      const QModelIndex index = m_model->index((rows - 1) * sample / kSampledRows, column);
      width = std::max(width, metrics.horizontalAdvance(index.data().toString()));
    }
    if (m_model->listing()->rows().columns()[column].kind == Column::Kind::State)
      width = std::max(width, metrics.horizontalAdvance("out of bounds"));
    const bool hasArrow = column == horizontalHeader()->sortIndicatorSection();
    setColumnWidth(column, width + metrics.height() * (hasArrow ? 7 : 3) / 4);
  }
}

void ListingView::selectPlace(std::optional<std::uint32_t> place) {
  const QScopedValueRollback quiet(m_quiet, true);
  if (!place) {
    selectionModel()->clear();
    return;
  }
  if (const std::uint32_t page = *place / ListingModel::kPageRows; page != m_model->page())
    setListing(m_model->listing(), page);
  const int across = horizontalScrollBar()->value();
  const QModelIndex index =
      m_model->index(static_cast<int>(*place - m_model->firstPlace()), std::max(currentIndex().column(), 0));
  if (!viewport()->rect().contains(0, visualRect(index).center().y())) scrollTo(index, PositionAtCenter);
  selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  horizontalScrollBar()->setValue(across);
}

void ListingView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTableView::currentChanged(current, previous);
  if (!m_quiet && current.isValid()) emit picked(m_model->targetAt(current.row()));
}

void ListingView::copyRows() const {
  if (!selectionModel()->hasSelection()) return;
  const Listing& listing = *m_model->listing();
  QItemSelection ranges = selectionModel()->selection();
  std::ranges::sort(ranges, {}, &QItemSelectionRange::top);
  std::string text = listing.headerLine('\t');
  for (const QItemSelectionRange& range : ranges)
    listing.appendLines(text, m_model->firstPlace() + range.top(), m_model->firstPlace() + range.bottom() + 1, '\t');
  QGuiApplication::clipboard()->setText(qs(text));
}

void ListingView::exportTo(const QString& path) {
  const SharedListing listing = m_model->listing();  // A rerun may replace the model's while the dialog shows.
  if (!listing) throw Error("there is no table to export. " + m_message.toStdString());
  QSaveFile file(path);
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw Error("cannot write the table: " + file.errorString().toStdString(), path.toStdString());
  };
  check(file.open(QIODevice::WriteOnly));
  const auto chunks = static_cast<int>(listing->count() / kRowsAtOnce) + 1;
  QProgressDialog progress(tr("Writing %1…").arg(counted(listing->count(), "row")), tr("Cancel"), 0, chunks, this);
  progress.setWindowModality(Qt::WindowModal);
  progress.setMinimumDuration(500);
  std::string text = listing->headerLine(',');
  for (int chunk = 0; chunk < chunks; ++chunk) {
    progress.setValue(chunk);
    if (progress.wasCanceled()) return;
    const std::uint32_t first = chunk * kRowsAtOnce;
    listing->appendLines(text, first, first + std::min(kRowsAtOnce, listing->count() - first), ',');
    check(file.write(text.data(), std::ssize(text)) == std::ssize(text));
    text.clear();
  }
  check(file.flush() && file.commit());
}

void ListingView::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy))
    copyRows();
  else
    QTableView::keyPressEvent(event);
}

/// Qt makes the first row current when the focus arrives.
void ListingView::focusInEvent(QFocusEvent* event) {
  const QScopedValueRollback quiet(m_quiet, true);
  QTableView::focusInEvent(event);
}

void ListingView::leaveEvent(QEvent* /*event*/) { emit pointedAt({}); }

void ListingView::changeEvent(QEvent* event) {
  QTableView::changeEvent(event);
  if (event->type() == QEvent::FontChange) fitCells();
}

void ListingView::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  if (m_model->rowCount() > 0) return;
  QPainter painter(viewport());
  painter.setPen(Theme::of(palette(), font()).mutedText);
  painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                   m_model->listing() ? tr("No rows.") : m_message);
}

}  // namespace gridlens::gui
