#include "core/engine/replay.hpp"

#include <new>

#include "core/engine/cpu/backend.hpp"

namespace gridlens {

void replay(const LaunchPlan& plan, const RunOptions& options, Observer& observer, const std::stop_token& stop,
            const Progress& progress) {
  try {
    cpu::replay(plan, options, observer, stop, progress);
  } catch (const std::bad_alloc&) {
    throw Error("this machine has too little memory to replay the launch", plan.file);
  }
}

}  // namespace gridlens
