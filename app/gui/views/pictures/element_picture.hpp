#pragma once

#include <stop_token>

#include "app/gui/views/pictures/colouring.hpp"
#include "core/queries/element_map.hpp"
#include "core/queries/footprint.hpp"

namespace gridlens::gui {

struct ElementStyle {
  Colouring colouring = Colouring::Block;
  Side side = Side::Write;             // Whom to show where an array has both writers and readers.
  std::int64_t rowLength = 0;          // Wraps the flat order at this length; 0 for the array's own shape.
  std::optional<std::uint64_t> slice;  // Empty for all.
};

/// "out of bounds", "never written"…
QString stateText(FindingKind kind);
/// What to select for an element: one of a shared array comes with its block.
Target targetOf(const ElementMap& map, std::int64_t element);

/// One array, coloured by who touched it or by what it holds.
class ElementPicture final : public Picture {
 public:
  /// Throws Cancelled.
  ElementPicture(std::shared_ptr<const ElementMap> map, const Launch& launch, const ElementStyle& style,
                 const std::stop_token& stop = {});

  /// Whether the target names an element of this array, and of this block's copy if it is shared.
  bool holds(const Target& target) const;
  /// The thread that an element is coloured by, else any that touched it.
  std::optional<ThreadId> ownerOf(std::int64_t element) const;
  CellMask maskOf(const Footprint& footprint) const;

  void shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t turns, Shade* shades) const override;
  CellText textAt(Cell cell) const override;
  QString describe(Cell cell) const override;
  Target targetAt(Cell cell) const override;
  std::vector<Outline> locate(const Target& target) const override;
  std::uint64_t blockAt(Cell cell) const override;
  QString blockLabel(std::uint64_t block) const override;

 private:
  void layOut();
  void shadeByThread(const std::stop_token& stop);
  void shadeByCount(const std::stop_token& stop);
  void shadeByValue(const std::stop_token& stop);
  void markFindings(const std::stop_token& stop);
  void explainPlainShades();

  /// The element of the array, or the stray, in a cell.
  std::optional<std::int64_t> elementAt(Cell cell) const;
  Shade shadeWithoutTouch(std::int64_t element) const;
  Shade shadeOf(std::int64_t element, std::uint32_t turns) const;
  std::uint64_t numberFor(const Touch& touch) const;

  std::shared_ptr<const ElementMap> m_map;
  Dim3 m_grid;
  Dim3 m_block;
  ElementStyle m_style;
  Side m_side;
  Bytes m_shades;
};

}  // namespace gridlens::gui
