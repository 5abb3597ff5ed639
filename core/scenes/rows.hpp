#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/block_cover.hpp"
#include "core/model/run.hpp"
#include "core/scenes/target.hpp"

namespace gridlens {
class ElementMap;
}

namespace gridlens::scenes {

struct Column {
  enum class Kind {
    Whole,
    Value,  // A number with a spelling of its own.
    Name,   // An element's subscript; its number is the flat index.
    State,  // One of a few phrases; its number says which.
  };

  std::string name;
  Kind kind = Kind::Whole;
  std::string meaning;

  bool isText() const { return kind == Kind::Name || kind == Kind::State; }
};

/// A table whose cells are computed on demand. It never changes once it is made.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual std::uint32_t count() const = 0;
  /// What a cell sorts and filters by; NaN if it is empty.
  virtual double number(std::uint32_t row, std::size_t column) const = 0;
  virtual std::string text(std::uint32_t row, std::size_t column) const;
  virtual bool isFaulty(std::uint32_t row) const = 0;
  virtual Target targetAt(std::uint32_t row) const = 0;
  /// The row of the target's element, else of its thread or its block.
  virtual std::optional<std::uint32_t> rowOf(const Target& target) const = 0;

  const std::vector<Column>& columns() const { return m_columns; }
  /// Whether a cell's text is a number, and not empty, a name, a state or a value such as "inf".
  bool isNumber(std::uint32_t row, std::size_t column) const;

 protected:
  /// The twelve built-in values follow the columns given.
  Rows(std::vector<Column> columns, const std::string& whose);

 private:
  std::vector<Column> m_columns;
};

using SharedRows = std::shared_ptr<const Rows>;

/// A row for each element of an array and for each one outside it that was touched. Throws Error.
SharedRows elementRows(std::shared_ptr<const ElementMap> map, const Launch& launch);

/// Cuts the positions of a launch into parts small enough to run and hold at once.
class LaunchParts {
 public:
  static constexpr std::uint64_t kPositions = 1 << 20;  // In a part, at most.

  explicit LaunchParts(const Tiling& tiling);

  std::uint64_t count() const;
  Box box(std::uint64_t part) const;
  std::uint64_t partOf(const Dim3& position) const;

 private:
  Dim3 m_span;
  Dim3 m_size;
  Dim3 m_parts;
};

/// A row for each position in `box` that has an element or a thread, with what the diagnostic kernel reported there.
/// Where blocks have tiles of their own, the positions are those of the tiles, with the thread that reached each.
/// Throws Error or Cancelled.
SharedRows positionRows(const BlockCover& cover, const Box& box, const RunOptions& options,
                        const std::stop_token& stop = {});

}  // namespace gridlens::scenes
