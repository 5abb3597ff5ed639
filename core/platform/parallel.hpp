#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace gridlens {

/// `jobs`, or for 0 the cores that this process may use.
unsigned coresFor(unsigned jobs);

/// Lets a new thread start at once, where the system might queue it behind this one.
void moveOffThisCore(std::jthread& thread);

/// Gives this thread, and those that start later, the stack for a Limits::nesting. Throws an Error if there is less.
void reserveStacks(int nesting);

/// Calls `work` with each index below `count`, on at most `threads` threads, of which the caller's is one. After an
/// exception no further index starts, and that of the lowest index is rethrown: always the same one.
void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace gridlens
