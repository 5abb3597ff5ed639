#include "app/gui/views/drawing/camera.hpp"

namespace gridlens::gui {
namespace {

constexpr double kLargestCell = 130;
constexpr double kReadableCell = 46;
constexpr double kMostStretch = 1.7;

QRectF rectOf(const CellRect& cells) {
  return {static_cast<double>(cells.x), static_cast<double>(cells.y),
          static_cast<double>(std::max<std::int64_t>(cells.width, 1)),
          static_cast<double>(std::max<std::int64_t>(cells.height, 1))};
}

QPointF centreOf(Cell cell) { return rectOf(CellRect::of(cell)).center(); }

double fittingSide(const Camera::Scene& scene) {
  const QRectF all = rectOf(scene.bounds);
  return std::min({scene.room.width() / all.width() / scene.aspect, scene.room.height() / all.height(),
                   kLargestFittedCell * scene.scale / std::sqrt(scene.aspect)});
}

/// Cells are square, except where that would leave a long thin picture a mere line, or where their shape means
/// nothing and a little stretch fills the room.
QSizeF cellSize(const Camera::Scene& scene, double side) {
  if (scene.aspect < 1) return {side * scene.aspect, side};  // The channels of a square pixel.
  if (scene.aspect > 1)
    return {
        std::max(side * scene.aspect, std::min(scene.room.width() / rectOf(scene.bounds).width(), 90 * scene.scale)),
        side};
  const QRectF all = rectOf(scene.bounds);
  const double longest =
      scene.mayStretch ? std::min(kMostStretch * fittingSide(scene), kReadableCell * scene.scale) : 0;
  const auto stretched = [&](double room, double cells) {
    return std::max({side, std::min(0.25 * room / cells, 16 * scene.scale), std::min(room / cells, longest)});
  };
  return {stretched(scene.room.width(), all.width()), stretched(scene.room.height(), all.height())};
}

QPointF inCells(QPointF pixels, QSizeF cell) { return {pixels.x() / cell.width(), pixels.y() / cell.height()}; }

}  // namespace

Viewport Camera::viewport(const Scene& scene) const {
  const QRectF all = rectOf(scene.bounds);
  Viewport view;
  view.cell = cellSize(scene, std::max(m_cellSide.value_or(0), fittingSide(scene)));
  const QSizeF size(std::min(scene.room.width(), std::ceil(all.width() * view.cell.width())),
                    std::min(scene.room.height(), std::ceil(all.height() * view.cell.height())));
  view.area = {QPointF(std::floor(scene.room.center().x() - size.width() / 2), scene.room.top()), size};
  const QPointF span = inCells({size.width(), size.height()}, view.cell);
  view.corner = {std::max(all.left(), std::min(m_centre.x() - span.x() / 2, all.right() - span.x())),
                 std::max(all.top(), std::min(m_centre.y() - span.y() / 2, all.bottom() - span.y()))};
  return view;
}

void Camera::zoom(const Scene& scene, double factor, QPointF pixel) {
  const Viewport before = viewport(scene);
  const double side = std::min(before.smallerSide() * factor, kLargestCell * scene.scale);
  if (side <= fittingSide(scene) * 1.001) {
    fit();
    return;
  }
  m_cellSide = side;
  const Viewport after = viewport(scene);
  m_centre = before.placeAt(pixel) + inCells(after.area.center() - pixel, after.cell);
}

void Camera::pan(const Scene& scene, QPointF pixels) {
  const Viewport view = viewport(scene);
  m_centre = view.placeAt(view.area.center() - pixels);
}

void Camera::reveal(const Scene& scene, Cell cell) {
  const Viewport view = viewport(scene);
  const QPointF centre = view.placeAt(view.area.center());
  const QPointF slack = inCells(QPointF(view.area.width(), view.area.height()) / 2, view.cell) - QPointF(0.5, 0.5);
  const QPointF wanted = centreOf(cell);
  const auto follow = [](double now, double goal, double reach) {
    const double distance = std::abs(goal - now);
    if (distance <= reach) return now;
    return distance > reach + 1.5 ? goal : goal - std::copysign(reach, goal - now);  // A long jump centres the cell.
  };
  m_centre = {follow(centre.x(), wanted.x(), slack.x()), follow(centre.y(), wanted.y(), slack.y())};
}

void Camera::closeIn(const Scene& scene, Cell cell) {
  const double side = std::max(m_cellSide.value_or(0), kReadableCell * scene.scale);
  if (side > fittingSide(scene)) m_cellSide = side;
  m_centre = centreOf(cell);
}

}  // namespace gridlens::gui
