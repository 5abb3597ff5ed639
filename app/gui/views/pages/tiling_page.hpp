#pragma once

#include "app/gui/views/controls/fields.hpp"
#include "app/gui/views/pages/picture_page.hpp"

namespace gridlens::gui {

/// The grid of blocks over the data, as the diagnostic kernel reports it for the part in view.
class TilingPage final : public PicturePage {
 public:
  explicit TilingPage(Selection& selection);

  void resetView() override;
  void showSameAs(const TilingPage& other);

 private:
  void refresh() override;
  void turnTo(const Target& target) override;

  /// Empty while everything is in view.
  std::optional<CellRect> inView() const;
  void followView();

  ColouringBox* m_colouring;
  SliceBox* m_slice;
  BlockCover m_cover;                  // Of the launch shown.
  std::optional<CellRect> m_askedFor;  // What was in view at the last refresh.
};

}  // namespace gridlens::gui
