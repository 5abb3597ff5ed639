#pragma once

#include <cstddef>
#include <functional>

namespace gridlens {

/// `jobs`, or for 0 the cores that this process may use.
unsigned coresFor(unsigned jobs);

/// Calls `work` with each index below `count`, on at most `threads` threads, of which the caller's is one. After an
/// exception no further index starts, and that of the lowest index is rethrown: always the same one.
void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace gridlens
