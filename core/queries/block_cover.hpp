#pragma once

#include <stop_token>

#include "core/model/block_cover.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// Fits tiles to the blocks that wrote the launch's largest output, or for a reduction to those that read its largest
/// input. Throws Error or Cancelled.
BlockCover findBlockCover(const Run& run, std::size_t launch, const std::stop_token& stop = {});

/// The thread that reached a position of a cover with tiles of its own, if one did.
std::optional<ThreadId> ownerAt(const BlockCover& cover, const Dim3& position);
/// A block's tiles, or the first `most` of them.
std::vector<Box> tilesOf(const BlockCover& cover, std::uint64_t block, std::size_t most);
/// Where a thread reached the data. Of a block with very many elements, only the first are searched.
std::vector<Dim3> positionsOf(const BlockCover& cover, ThreadId thread);

}  // namespace gridlens
