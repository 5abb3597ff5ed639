#include "core/platform/parallel.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"

namespace gridlens {

unsigned coresFor(unsigned jobs) {
  if (jobs != 0) return jobs;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Linux may queue a new thread behind its parent, and take longer to move it than a launch lasts.
void moveOffThisCore(std::jthread& thread) {
  cpu_set_t cores;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2) return;
  cpu_set_t others = cores;
  CPU_CLR(here, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
}

void reserveStacks(int nesting) {
  constexpr std::size_t kBytesPerLevel = 12 << 10;  // Several times what the deepest recursion takes.
  const std::size_t bytes = kBytesPerLevel * nesting;
  rlimit stack{};  // The main thread's grows on demand.
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::max<rlim_t>(stack.rlim_cur, bytes);
  pthread_attr_t threads;
  bool isSet = setrlimit(RLIMIT_STACK, &stack) == 0 && pthread_getattr_default_np(&threads) == 0;
  if (isSet) {
    std::size_t usual = 0;
    pthread_attr_getstacksize(&threads, &usual);
    isSet =
        pthread_attr_setstacksize(&threads, std::max(usual, bytes)) == 0 && pthread_setattr_default_np(&threads) == 0;
    pthread_attr_destroy(&threads);
  }
  if (!isSet && nesting > Limits{}.nesting)
    throw Error(fmt::format("--max-nesting {} needs a stack of {}, which `ulimit -Hs` does not allow", nesting,
                            bytesText(static_cast<double>(bytes))));
}

void forEachInParallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;  // Guards the two below.
  std::size_t failedIndex = count;
  std::exception_ptr failure;
  const auto takeTurns = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        next = count;
        if (index < failedIndex) failure = std::current_exception();
        failedIndex = std::min(failedIndex, index);
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(takeTurns);
    takeTurns();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gridlens
