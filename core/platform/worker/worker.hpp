#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>

#include "core/base/limits.hpp"
#include "core/platform/worker/protocol.hpp"

namespace gridlens::gpu {

class WorkerTimeout : public Error {
 public:
  using Error::Error;
};

/// The child process that holds NVRTC and the CUDA Runtime. It starts with the first request, and again after a
/// fault or a timeout. Requests from several threads take turns. Each throws Error or Cancelled.
class Worker {
 public:
  explicit Worker(std::string program) : m_program(std::move(program)) {}
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// The gridlens-worker beside the running executable.
  static Worker& shared();
  /// A second one, so that the GPU starts during a compile and its faults spare the compiler. The environment's
  /// GRIDLENS_GPU_WORKER names another program for it.
  static Worker& forGpu();

  /// A cancelled compile goes on until another request replaces it, and the same request takes it up again.
  /// It is held to Limits::compileBytes.
  CompileAnswer compile(CompileRequest request, const std::stop_token& stop = {},
                        std::chrono::milliseconds limit = limits().kernelCompileTime());
  /// The same terms for any packed request that reads source text. Gives the packed answer.
  std::string read(const std::string& request, const std::stop_token& stop,
                   std::chrono::milliseconds limit = limits().kernelCompileTime());
  /// Sends a packed request, and gives the packed answer.
  std::string query(const std::string& request, const char* activity, const std::stop_token& stop,
                    std::chrono::milliseconds limit = std::chrono::seconds(30));
  /// Ends the process, which is the only way to stop a kernel.
  void quit();

  /// 0 while none is running. Call it between requests.
  pid_t processId() const { return m_process; }
  /// How many compiles have been answered. Call it between requests.
  std::uint64_t compiles() const { return m_compiles; }

 private:
  class Turn;
  using Deadline = std::chrono::steady_clock::time_point;

  enum class Silence { Died, TimedOut, OverMemory, StuckOnOlderRequest };

  /// The answer, or why there is none; the process has then been ended.
  std::variant<std::string, Silence> ask(const std::string& request, bool isCompile, Deadline deadline,
                                         const std::stop_token& stop);
  std::variant<std::string, Silence> awaitAnswer(bool isCompile, Deadline deadline, const std::stop_token& stop);
  [[noreturn]] void failForDeath(const char* activity) const;
  std::optional<std::string> takeMessage();
  bool transfer(short events);
  void start();
  void end();

  std::string m_program;
  std::mutex m_mutex;
  std::condition_variable_any m_turnEnded;
  bool m_busy = false;

  pid_t m_process = 0;
  int m_lastStatus = 0;  // Of the process that ended last, as waitpid gives it.
  int m_socket = -1;
  std::string m_outbox;
  std::size_t m_sent = 0;
  std::string m_inbox;
  unsigned m_unanswered = 0;
  std::string m_newestRequest;
  std::atomic<std::uint64_t> m_compiles = 0;
};

}  // namespace gridlens::gpu
