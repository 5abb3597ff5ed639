#pragma once

#include "app/gui/views/controls/fields.hpp"
#include "app/gui/views/pages/picture_page.hpp"

namespace gridlens::gui {

/// The user's arrays, coloured by who touched each element.
class ElementsPage final : public PicturePage {
 public:
  explicit ElementsPage(Selection& selection);

  void resetView() override;
  void showSameAs(const ElementsPage& other);
  void setStep(const std::optional<PlayStep>& step) override;

 private:
  void refresh() override;
  Lighter lighterFor(const Target& target) const override;
  void turnTo(const Target& target) override;

  void offerArrays();
  /// The arrays that the controls ask for.
  std::vector<std::size_t> chosenArrays() const;
  void adjustControls(const std::vector<std::size_t>& arrays);
  std::uint64_t sharedBlock() const;
  void followSharedBlock();

  QComboBox* m_buffer;
  ColouringBox* m_colouring;
  QComboBox* m_side;
  QSpinBox* m_rowLength;
  SliceBox* m_slice;
  QSpinBox* m_block;
  QWidget* m_sideField;
  QWidget* m_blockField;
  QString m_wanted;  // The user's choice of buffer. It outlives a run that lacks it.
  std::optional<std::uint64_t> m_wantedBlock;

  // What the pictures were made from. Another colouring needs no new replay.
  ArrayChoice m_choice;
  ElementMaps m_maps;
};

}  // namespace gridlens::gui
