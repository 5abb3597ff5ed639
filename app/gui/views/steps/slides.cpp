#include "app/gui/views/steps/slides.hpp"

#include <QBuffer>
#include <QFileInfo>
#include <QPdfWriter>

#include "app/gui/views/drawing/plot.hpp"
#include "app/gui/views/steps/drawing_painter.hpp"
#include "app/gui/views/steps/gif.hpp"
#include "app/gui/views/wording.hpp"
#include "core/session/sources.hpp"

namespace gridlens::gui {
namespace {

constexpr std::size_t kMostSlides = 400;

/// A drawing that overflows its page is shrunk to fit.
void paintSlide(QPainter& painter, const Paints& paints, const Slides& slides, Moment moment) {
  constexpr double kEmsAcross = 58;
  const double margin = slides.size.width() / kEmsAcross;
  const QSizeF page = slides.size - QSizeF(2 * margin, 2 * margin);
  const Drawing drawing =
      slides.block->slide(slides.picture, StepView::at(slides.block->trace(), slides.stops, moment, slides.selected),
                          {page.width() / margin, page.height() / margin});
  const double pixels = std::min({margin, page.width() / drawing.width, page.height() / drawing.height});
  Theme theme = paints.theme();
  theme.font.setPixelSize(std::max(qRound(pixels), 8));
  const Paints sized(theme, paints.isVector());
  painter.save();
  painter.translate(qRound(margin), qRound(margin));
  if (emOf(sized) > pixels * 1.03) painter.scale(pixels / emOf(sized), pixels / emOf(sized));
  paintDrawing(painter, drawing, sized, {QPointF(), QSizeF(drawing.width + kEmsAcross, drawing.height) * emOf(sized)});
  painter.restore();
}

QByteArray gifOf(const Slides& slides, const std::vector<Moment>& moments, const std::stop_token& stop) {
  constexpr int kHundredthsForAll = 2000;
  const int delay = std::clamp(kHundredthsForAll / static_cast<int>(moments.size()), 25, 120);
  const Paints paints(Theme::paper());
  GifWriter gif(slides.size);
  for (const Moment& moment : moments) {
    throwIfCancelled(stop);
    QImage frame(slides.size, QImage::Format_RGB32);
    frame.fill(paints.theme().background);
    QPainter painter(&frame);
    paintSlide(painter, paints, slides, moment);
    painter.end();
    gif.add(frame, &moment == &moments.back() ? 300 : delay);
  }
  return std::move(gif).finish();
}

QByteArray pagesOf(const Slides& slides, const std::vector<Moment>& moments, const std::stop_token& stop) {
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&file);
  pdf.setTitle(qs(slides.block->trace().launch.kernel));
  pdf.setResolution(72);
  pdf.setPageLayout({QPageSize(slides.size, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
  QPainter painter(&pdf);
  for (const Moment& moment : moments) {
    throwIfCancelled(stop);
    if (&moment != moments.data()) pdf.newPage();
    paintSlide(painter, Paints(Theme::paper(), true), slides, moment);
  }
  painter.end();
  return file.data();
}

}  // namespace

void Slides::writeOne(const QString& path, Moment moment) const {
  Plot::paintFile(path, size, qs(block->trace().launch.kernel),
                  [&](QPainter& painter, const Paints& paints) { paintSlide(painter, paints, *this, moment); });
}

void Slides::writeAll(const QString& path, const std::stop_token& stop) const {
  const QString format = QFileInfo(path).suffix().toLower();
  if (format != "gif" && format != "pdf")
    throw Error("an animation's name must end in .gif or .pdf", path.toStdString());
  const std::vector<Moment> moments = stops.all(block->trace(), kMostSlides);
  const QByteArray file = format == "gif" ? gifOf(*this, moments, stop) : pagesOf(*this, moments, stop);
  session::writeExport(path.toStdString(), {file.constData(), static_cast<std::size_t>(file.size())});
}

}  // namespace gridlens::gui
