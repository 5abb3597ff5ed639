#include "core/model/shape_ranking.hpp"

#include <algorithm>

namespace gridlens {

std::optional<double> meritOf(const BlockShape& shape, ShapeCriterion criterion) {
  if (!shape.works()) return std::nullopt;
  switch (criterion) {
    case ShapeCriterion::Score: return shape.score;
    case ShapeCriterion::Idle: return -shape.idleShare;
    case ShapeCriterion::Occupancy: return shape.occupancy;
    case ShapeCriterion::Traffic: return -static_cast<double>(shape.traffic());
    case ShapeCriterion::Measured: break;
  }
  return shape.measuredSeconds ? std::optional(-*shape.measuredSeconds) : std::nullopt;
}

std::vector<std::size_t> ShapeRanking::order(ShapeCriterion criterion) const {
  std::vector<std::size_t> indices;
  for (std::size_t each = 0; each < shapes.size(); ++each)
    if (meritOf(shapes[each], criterion)) indices.push_back(each);
  std::ranges::stable_sort(indices, std::greater(), [&](std::size_t each) {
    return std::pair(*meritOf(shapes[each], criterion), shapes[each].score);
  });
  return indices;
}

std::size_t ShapeRanking::rank(std::size_t shape, ShapeCriterion criterion) const {
  const auto merit = meritOf(shapes.at(shape), criterion);
  if (!merit) return 0;
  return 1 + std::ranges::count_if(shapes, [&](const BlockShape& other) { return meritOf(other, criterion) > merit; });
}

}  // namespace gridlens
