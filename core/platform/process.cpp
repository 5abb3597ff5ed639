#include "core/platform/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"

namespace gridlens {
namespace {

using Ending = ProcessOutcome::Ending;

constexpr int kChannel = 3;
constexpr int kNapMilliseconds = 20;  // How long a cancellation may go unnoticed.
constexpr std::size_t kChunkBytes = 1 << 16;
constexpr std::size_t kLongestLine = 256 << 20;

void closeIfOpen(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

bool mayRetry() { return errno == EAGAIN || errno == EINTR; }

std::vector<std::string> environmentWith(std::vector<std::string> added) {
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(added, [&](const std::string& other) { return other.starts_with(name); }))
      added.emplace_back(*entry);
  }
  return added;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// In the child of a threaded process, so it makes system calls and nothing else.
[[noreturn]] void become(const Command& command, std::array<int, 3> ends, char** words, char** environment) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCoreFiles{};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
  const rlimit memory{command.memoryBytes, command.memoryBytes};
  if (command.memoryBytes != 0) setrlimit(RLIMIT_DATA, &memory);
  for (int& end : ends) end = fcntl(end, F_DUPFD_CLOEXEC, kChannel + 1);
  if (!command.readsInput) dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(ends[0], STDOUT_FILENO);
  dup2(ends[1], STDERR_FILENO);
  if (command.hasChannel) dup2(ends[2], kChannel);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) execve(words[0], words, environment);
  _exit(127);
}

}  // namespace

Process::Process(const Command& command, std::stop_token stop)
    : m_stop(std::move(stop)),
      m_patience(command.patience),
      m_keptBytes(command.keptBytes),
      m_floodBytes(command.floodBytes()) {
  const auto program = findProgram(command.words.at(0));
  if (!program) throw Error(fmt::format("cannot start {}: there is no such program", command.words[0]));
  std::vector<std::string> words = command.words;
  words[0] = *program;
  std::vector<std::string> environment = environmentWith(command.environment);
  std::vector<char*> wordPointers = pointersTo(words);
  std::vector<char*> environmentPointers = pointersTo(environment);

  std::array output{-1, -1};
  std::array errors{-1, -1};
  std::array channel{-1, -1};
  const bool isConnected = pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(errors.data(), O_CLOEXEC) == 0 &&
                           socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) == 0;
  m_id = isConnected ? fork() : -1;
  const int failure = errno;
  std::array theirs{output[1], errors[1], channel[1]};
  if (m_id == 0) become(command, theirs, wordPointers.data(), environmentPointers.data());
  std::ranges::for_each(theirs, closeIfOpen);
  if (m_id < 0) {
    for (int ours : {output[0], errors[0], channel[0]}) closeIfOpen(ours);
    throw Error(fmt::format("cannot start {}: {}", words[0], std::generic_category().message(failure)));
  }
  setpgid(m_id, m_id);
  m_janitor.emplace(m_id);
  m_streams = {output[0], errors[0]};
  m_channel = channel[0];
  for (const int stream : m_streams) fcntl(stream, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  kill();
  closeIfOpen(m_channel);
  std::ranges::for_each(m_streams, closeIfOpen);
}

void Process::kill() {
  if (m_id == 0) return;
  ::kill(-m_id, SIGKILL);
  ::kill(m_id, SIGKILL);  // It may have left its group.
  int status = 0;
  while (waitpid(m_id, &status, 0) < 0 && errno == EINTR) continue;
  m_id = 0;
  m_janitor.reset();
  if (m_outcome.ending == Ending::Exited && WIFSIGNALED(status)) m_outcome.ending = Ending::Signalled;
  m_outcome.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

/// It is not reaped until its group has been ended, so that its number cannot pass to another process.
bool Process::hasEnded() {
  siginfo_t info{};
  if (m_id != 0 && (waitid(P_PID, m_id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)) kill();
  return m_id == 0;
}

/// Says whether there was anything to read.
bool Process::drain(std::size_t stream) {
  if (m_streams[stream] < 0) return false;
  std::array<char, kChunkBytes> chunk;
  const ssize_t count = read(m_streams[stream], chunk.data(), chunk.size());
  if (count == 0 || (count < 0 && !mayRetry())) closeIfOpen(m_streams[stream]);
  if (count <= 0) return false;
  std::string& kept = stream == 0 ? m_outcome.output : m_outcome.errors;
  kept.append(chunk.data(), std::min<std::size_t>(count, m_keptBytes + 1 - kept.size()));
  m_printed[stream] += count;
  return true;
}

/// Collects output until the channel is ready. False if the child ends first.
bool Process::await(short channelEvents) {
  while (m_id != 0) {
    throwIfCancelled(m_stop);
    std::array<pollfd, 3> watched{
        {{m_streams[0], POLLIN, 0}, {m_streams[1], POLLIN, 0}, {m_channel, channelEvents, 0}}};
    const bool isEnding = std::ranges::all_of(watched, [](const pollfd& each) { return each.fd < 0; });
    const auto started = std::chrono::steady_clock::now();
    poll(watched.data(), watched.size(), isEnding ? 1 : kNapMilliseconds);
    for (std::size_t stream = 0; stream < m_streams.size(); ++stream)
      if (watched[stream].revents) drain(stream);
    m_patience -= std::chrono::steady_clock::now() - started;
    const bool isFlood = m_printed[0] + m_printed[1] > m_floodBytes;
    if (isFlood || m_patience.count() < 0) {
      m_outcome.ending = isFlood ? Ending::Flooded : Ending::TimedOut;
      kill();
    } else if (watched[2].revents) {
      return true;
    }
    hasEnded();
  }
  return false;
}

bool Process::send(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(m_channel, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (!mayRetry() || !await(POLLOUT))) return false;
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return true;
}

/// 0 at the end of the channel.
std::size_t Process::receiveSome(std::span<std::byte> bytes) {
  while (true) {
    const bool isAlive = await(POLLIN);
    const ssize_t count = recv(m_channel, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count >= 0 || !mayRetry() || !isAlive) return std::max<ssize_t>(count, 0);
  }
}

bool Process::receive(std::span<std::byte> bytes) {
  std::size_t done = std::min(bytes.size(), m_inbox.size());
  std::ranges::copy(std::as_bytes(std::span(m_inbox)).first(done), bytes.begin());
  m_inbox.erase(0, done);
  while (done < bytes.size()) {
    const std::size_t count = receiveSome(bytes.subspan(done));
    if (count == 0) return false;
    done += count;
  }
  return true;
}

std::optional<std::string> Process::receiveLine() {
  std::size_t end = m_inbox.find('\n');
  while (end == std::string::npos) {
    std::array<char, kChunkBytes> chunk;
    const std::size_t count = receiveSome(std::as_writable_bytes(std::span(chunk)));
    if (count == 0 || m_inbox.size() > kLongestLine) return std::nullopt;
    m_inbox.append(chunk.data(), count);
    end = m_inbox.find('\n', m_inbox.size() - count);
  }
  std::string line = m_inbox.substr(0, end);
  m_inbox.erase(0, end + 1);
  return line;
}

ProcessOutcome Process::finish() {
  closeIfOpen(m_channel);
  await(0);
  for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
    while (m_printed[stream] <= m_keptBytes && drain(stream)) continue;
    cutOutput(stream == 0 ? m_outcome.output : m_outcome.errors, m_keptBytes);
  }
  return std::move(m_outcome);
}

ProcessOutcome runProcess(const Command& command, const std::stop_token& stop) {
  return Process(command, stop).finish();
}

std::optional<std::string> findProgram(const std::string& name) {
  const bool isPath = name.find('/') != std::string::npos;
  const char* path = std::getenv("PATH");
  std::istringstream folders(isPath || !path ? "." : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code missing;
    const std::filesystem::path file = std::filesystem::absolute(std::filesystem::path(folder) / name, missing);
    if (std::filesystem::is_regular_file(file, missing) && access(file.c_str(), X_OK) == 0) return file.string();
  }
  return std::nullopt;
}

}  // namespace gridlens
