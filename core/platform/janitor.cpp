#include "core/platform/janitor.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace gridlens {

// A child that is being ended may still add a file, so a failure earns a second try.
Janitor::Janitor(const std::string& path) {
  start(R"({ command -p rm -rf -- "$1" || { command -p sleep 1; command -p rm -rf -- "$1"; }; } 2>&-)", path, 0);
}

// It joins the group, so that the group's number cannot pass to other processes.
Janitor::Janitor(pid_t group) { start("kill -s KILL 0", "", group); }

/// The shell waits at a pipe that closes however we end. Outside our own group, it does not share our Ctrl-C.
void Janitor::start(const std::string& chore, std::string argument, pid_t group) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  std::string name = "gridlens-janitor";
  std::string option = "-c";
  std::string script = "trap '' HUP INT TERM; read -r _; " + chore;
  const std::array<char*, 6> words{name.data(), option.data(), script.data(), name.data(), argument.data(), nullptr};
  const std::array<char*, 1> environment{};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);
  if (posix_spawn(&m_id, "/bin/sh", &actions, &attributes, words.data(), environment.data()) != 0) m_id = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  m_lifeline = ends[1];
}

Janitor::~Janitor() {
  if (m_id != 0) {
    kill(m_id, SIGKILL);
    while (waitpid(m_id, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  if (m_lifeline >= 0) close(m_lifeline);
}

}  // namespace gridlens
