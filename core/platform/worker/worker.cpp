#include "core/platform/worker/worker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/platform/installation.hpp"

namespace gridlens::gpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLookInterval{50};
// NVRTC gives a stale compile up only between its phases, and one of them may never end.
constexpr std::chrono::seconds kPatienceWithOlderRequest{2};

std::string errorText(int code) { return std::generic_category().message(code); }

std::string programBesideThis() { return besideThisProgram("gridlens-worker"); }

std::uint64_t residentBytes(pid_t process) {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// A descriptor that becomes readable when a stop is requested.
class StopSignal {
 public:
  explicit StopSignal(const std::stop_token& stop) : m_callback(std::in_place, stop, Raise{m_descriptor}) {}
  ~StopSignal() {
    m_callback.reset();
    close(m_descriptor);
  }
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;

  int descriptor() const { return m_descriptor; }

 private:
  struct Raise {
    int descriptor;
    void operator()() const { eventfd_write(descriptor, 1); }
  };
  int m_descriptor = eventfd(0, EFD_CLOEXEC);
  std::optional<std::stop_callback<Raise>> m_callback;
};

}  // namespace

/// A lock that a cancelled thread stops waiting for.
class Worker::Turn {
 public:
  Turn(Worker& worker, const std::stop_token& stop) : m_worker(worker) {
    std::unique_lock lock(worker.m_mutex);
    worker.m_turnEnded.wait(lock, stop, [&] { return !worker.m_busy; });
    throwIfCancelled(stop);
    worker.m_busy = true;
  }
  ~Turn() {
    const std::scoped_lock lock(m_worker.m_mutex);
    m_worker.m_busy = false;
    m_worker.m_turnEnded.notify_all();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  Worker& m_worker;
};

Worker::~Worker() { end(); }

// Neither is ever destroyed: other threads may still be using it at exit, and a child ends when its socket closes.
Worker& Worker::shared() {
  static auto* const worker = new Worker(programBesideThis());
  return *worker;
}

Worker& Worker::forGpu() {
  static auto* const worker = [] {
    const char* chosen = std::getenv("GRIDLENS_GPU_WORKER");
    return new Worker(chosen != nullptr && *chosen != '\0' ? chosen : programBesideThis());
  }();
  return *worker;
}

CompileAnswer Worker::compile(CompileRequest request, const std::stop_token& stop, std::chrono::milliseconds limit) {
  const std::string answer = read(packed(Task::Compile, std::move(request)), stop, limit);
  ++m_compiles;
  std::string_view message = answer;
  return unpack<CompileAnswer>(message);
}

std::string Worker::read(const std::string& request, const std::stop_token& stop, std::chrono::milliseconds limit) {
  const Turn turn(*this, stop);
  auto outcome = ask(request, true, Clock::now() + limit, stop);
  if (const auto* silence = std::get_if<Silence>(&outcome)) {
    if (*silence == Silence::TimedOut) throw WorkerTimeout(tooSlowText("the compiler", limit));
    if (*silence == Silence::OverMemory) throw Error(tooHungryText("the compiler"));
    failForDeath("the compiler");
  }
  return std::get<std::string>(std::move(outcome));
}

std::string Worker::query(const std::string& request, const char* activity, const std::stop_token& stop,
                          std::chrono::milliseconds limit) {
  const Turn turn(*this, stop);
  auto outcome = ask(request, false, Clock::now() + limit, stop);
  if (auto* answer = std::get_if<std::string>(&outcome)) return std::move(*answer);
  if (std::get<Silence>(outcome) == Silence::TimedOut)
    throw WorkerTimeout(fmt::format("{} gave no answer in {:g} s", activity, limit.count() / 1000.0));
  failForDeath(activity);
}

void Worker::quit() {
  const Turn turn(*this, {});
  end();
}

std::variant<std::string, Worker::Silence> Worker::ask(const std::string& request, bool isCompile, Deadline deadline,
                                                       const std::stop_token& stop) {
  for (bool mayOutliveKill = isCompile;;) {
    const bool isFresh = m_process == 0;
    if (isFresh) start();
    if (m_unanswered == 0 || request != m_newestRequest) {
      pack(m_outbox, m_newestRequest = request);
      ++m_unanswered;
    }
    auto outcome = awaitAnswer(isCompile, deadline, stop);
    const auto* silence = std::get_if<Silence>(&outcome);
    if (!silence) {
      std::string().swap(m_newestRequest);
      return outcome;
    }
    end();
    if (*silence == Silence::TimedOut || *silence == Silence::OverMemory) return outcome;
    // A new process deserves a try where this request need not be to blame: the old one had served others, or
    // somebody killed it.
    const bool wasKilled =
        WIFSIGNALED(m_lastStatus) && (WTERMSIG(m_lastStatus) == SIGKILL || WTERMSIG(m_lastStatus) == SIGTERM);
    if (isFresh && !(wasKilled && std::exchange(mayOutliveKill, false))) return outcome;
  }
}

/// The answer to the newest request.
std::variant<std::string, Worker::Silence> Worker::awaitAnswer(bool isCompile, Deadline deadline,
                                                               const std::stop_token& stop) {
  const StopSignal stopped(stop);
  const Deadline forOlderRequests = Clock::now() + kPatienceWithOlderRequest;
  while (true) {
    throwIfCancelled(stop);
    while (auto message = takeMessage()) {
      if (--m_unanswered == 0) return std::move(*message);
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return Silence::TimedOut;
    if (isCompile && m_unanswered > 1 && Clock::now() > forOlderRequests) return Silence::StuckOnOlderRequest;
    if (isCompile && residentBytes(m_process) > limits().compileBytes)
      return m_unanswered > 1 ? Silence::StuckOnOlderRequest : Silence::OverMemory;
    const short wanted = m_outbox.empty() ? POLLIN : POLLIN | POLLOUT;
    std::array<pollfd, 2> watched{{{m_socket, wanted, 0}, {stopped.descriptor(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(std::min(left, kLookInterval).count()));
    if (!transfer(watched[0].revents)) return Silence::Died;
  }
}

void Worker::failForDeath(const char* activity) const {
  constexpr int kLoaderFailed = 127;
  const bool wasSignalled = WIFSIGNALED(m_lastStatus);
  const int code = wasSignalled ? WTERMSIG(m_lastStatus) : WEXITSTATUS(m_lastStatus);
  if (!wasSignalled && code == kLoaderFailed)
    throw Error(
        fmt::format("{} finds no CUDA 13 libraries; install the toolkit in /usr/local/cuda, or name its lib64 "
                    "in LD_LIBRARY_PATH",
                    m_program));
  throw Error(fmt::format("{} stopped unexpectedly: {} ended with {} {}", activity, m_program,
                          wasSignalled ? "signal" : "status", code));
}

std::optional<std::string> Worker::takeMessage() {
  std::string_view rest = m_inbox;
  if (rest.size() < sizeof(std::uint64_t)) return {};
  const auto size = unpack<std::uint64_t>(rest);
  if (rest.size() < size) return {};
  std::string message(rest.substr(0, size));
  std::string(rest.substr(size)).swap(m_inbox);
  return message;
}

/// Sends and receives what can be without blocking. False once the process has gone.
bool Worker::transfer(short events) {
  const auto mayRetry = [] { return errno == EAGAIN || errno == EINTR; };
  if (events & POLLOUT) {
    const auto sent = send(m_socket, m_outbox.data() + m_sent, m_outbox.size() - m_sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return mayRetry();
    m_sent += sent;
    if (m_sent == m_outbox.size()) {
      std::string().swap(m_outbox);
      m_sent = 0;
    }
  }
  if (events & ~POLLOUT) {
    std::array<char, 65536> chunk;
    const auto received = recv(m_socket, chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (received <= 0) return received < 0 && mayRetry();
    m_inbox.append(chunk.data(), received);
  }
  return true;
}

void Worker::start() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw Error(fmt::format("cannot connect to {}: {}", m_program, errorText(errno)));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 2> arguments{m_program.data(), nullptr};
  const int failure = posix_spawn(&m_process, m_program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  if (failure != 0) {
    close(sockets[0]);
    m_process = 0;
    throw Error(fmt::format("cannot start {}: {}", m_program, errorText(failure)));
  }
  m_socket = sockets[0];
}

void Worker::end() {
  if (m_process == 0) return;
  kill(m_process, SIGKILL);
  while (waitpid(m_process, &m_lastStatus, 0) < 0 && errno == EINTR) {
  }
  close(m_socket);
  m_process = 0;
  m_socket = -1;
  m_outbox.clear();
  m_sent = 0;
  m_inbox.clear();
  m_unanswered = 0;
}

}  // namespace gridlens::gpu
