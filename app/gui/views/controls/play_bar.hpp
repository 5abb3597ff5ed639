#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>
#include <optional>

#include "core/base/dim3.hpp"
#include "core/model/timeline.hpp"

class QComboBox;
class QLabel;
class QSlider;

namespace gridlens::gui {

class GlyphButton;

/// A scrubber that reveals a finished launch in the order in which it ran.
class PlayBar final : public QWidget {
  Q_OBJECT

 public:
  explicit PlayBar(QWidget* parent = nullptr);

  /// Null for nothing to play. Keeps the place, since two pages replay the same launch.
  void setTimeline(std::shared_ptr<const Timeline> timeline, const Dim3& grid);
  /// "block", or "program".
  void setBlockWord(const QString& word);
  /// Empty at the end, where the whole run shows.
  const std::optional<PlayStep>& step() const { return m_step; }
  bool isPlaying() const { return m_clock.isActive(); }
  /// From the start, if it stands at the end.
  void play();
  void pause();
  void goToEnd();

 signals:
  void stepChanged();
  void reshuffleRequested();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  Timeline::Unit unit() const;
  void findStops();
  void followSlider();
  void tick();
  QString captionOf(std::size_t stop) const;

  GlyphButton* m_play;
  QSlider* m_slider;
  QComboBox* m_unit;
  QLabel* m_caption;
  QTimer m_clock;
  std::shared_ptr<const Timeline> m_timeline;
  Dim3 m_grid;
  QString m_blockWord = "block";
  std::vector<std::uint32_t> m_stops{0};
  std::optional<PlayStep> m_step;
};

}  // namespace gridlens::gui
