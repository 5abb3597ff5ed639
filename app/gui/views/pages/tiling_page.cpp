#include "app/gui/views/pages/tiling_page.hpp"

namespace gridlens::gui {

TilingPage::TilingPage(Selection& selection)
    : PicturePage(selection),
      m_colouring(new ColouringBox(controls(), tilingColourings())),
      m_slice(new SliceBox(controls())) {
  connect(m_colouring, &QComboBox::currentIndexChanged, this, &TilingPage::invalidate);
  connect(m_slice, &QSpinBox::valueChanged, this, &TilingPage::invalidate);
  connect(&board(), &Board::viewportChanged, this, &TilingPage::followView);
}

void TilingPage::resetView() {
  m_colouring->setCurrentIndex(0);
  m_slice->reset();
  PicturePage::resetView();
}

void TilingPage::showSameAs(const TilingPage& other) {
  m_colouring->setCurrentIndex(other.m_colouring->currentIndex());
}

std::optional<CellRect> TilingPage::inView() const {
  if (board().canvases().empty() || board().canvases().front()->isFitting()) return std::nullopt;
  return board().canvases().front()->viewport().visible();
}

void TilingPage::followView() {
  if (board().pictures().empty() || inView() == m_askedFor) return;
  const Picture& picture = *board().pictures().front();
  if (picture.wouldImproveFor(inView().value_or(picture.layout.bounds()))) invalidate();
}

void TilingPage::refresh() {
  m_askedFor = inView();
  const TilingStyle style{m_colouring->colouring(), m_slice->slice(), m_askedFor};
  submit([this, subject = subject(), style,
          options = diagnosticOptions()](const std::stop_token& stop) -> LatestJob::Delivery {
    const bool isOfBlocks = isOfPlacement(style.colouring);
    return [=, this, cover = isOfBlocks ? BlockCover() : subject.cover(stop),
            sheet = subject.tilingSheet(style, options, stop)] {
      m_cover = cover;
      const auto before = m_slice->slice();
      m_slice->setDepth(cover.tiles.span().z, fitsAllSlices(cover.tiles));
      present(subject, sheet);
      if (m_slice->slice() != before && m_slice->maximum() > 0) invalidate();
      followView();
    };
  });
}

void TilingPage::turnTo(const Target& target) {
  if (const auto position = positionOf(m_cover, target)) m_slice->reveal(position->z);
}

}  // namespace gridlens::gui
