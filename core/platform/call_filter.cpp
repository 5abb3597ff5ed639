#include "core/platform/call_filter.hpp"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <sstream>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

// Landlock decides which files these reach. Any other call fails as if the kernel were too old to have it.
constexpr const char* kHarmlessCalls =
    "access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close close_range "
    "copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd eventfd2 "
    "execve exit exit_group faccessat faccessat2 fadvise64 fchdir fdatasync fork fstat fstatfs fsync ftruncate futex "
    "get_mempolicy getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups getitimer getpgid getpgrp getpid "
    "getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid getsockname getsockopt gettid "
    "gettimeofday getuid link linkat lseek lstat madvise membarrier mincore mkdir mkdirat mlock mmap mprotect mremap "
    "msync munlock munmap nanosleep newfstatat pause pipe pipe2 poll ppoll prctl pread64 preadv pselect6 pwrite64 "
    "pwritev read readlink readlinkat readv recvfrom recvmsg rename renameat renameat2 restart_syscall rmdir rseq "
    "rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_get_priority_max "
    "sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler sched_yield select sendfile sendmsg "
    "sendto set_robust_list set_tid_address setitimer setrlimit shutdown sigaltstack stat statfs statx symlink "
    "symlinkat sysinfo time timer_create timer_delete timer_gettime timer_settime times umask uname unlink unlinkat "
    "vfork wait4 waitid write writev";

// These reach other processes, or make and change files in ways that Landlock does not govern.
constexpr const char* kCallsOfTools =
    "chmod fchmod fchmodat fcntl flock kill memfd_create prlimit64 sched_setaffinity seccomp setpgid tgkill utimensat";

class Filter {
 public:
  void add(const char* call, std::initializer_list<scmp_arg_cmp> tests = {}, std::uint32_t action = SCMP_ACT_ALLOW) {
    const int number = seccomp_syscall_resolve_name(call);  // Negative where this processor has no such call.
    if (number >= 0)
      m_hasFailed |= seccomp_rule_add_array(m_rules.get(), action, number, tests.size(), tests.begin()) != 0;
  }

  void addAll(const char* calls, std::uint32_t action = SCMP_ACT_ALLOW) {
    std::istringstream words(calls);
    for (std::string call; words >> call;) add(call.c_str(), {}, action);
  }

  std::vector<sock_filter> program() const {
    const int file = memfd_create("filter", MFD_CLOEXEC);
    std::vector<sock_filter> code(BPF_MAXINSNS);
    const bool isMade = !m_hasFailed && seccomp_export_bpf(m_rules.get(), file) == 0;
    const ssize_t bytes = isMade ? pread(file, code.data(), code.size() * sizeof(sock_filter), 0) : -1;
    close(file);
    if (bytes <= 0) throw Error("cannot confine a process: libseccomp made no filter");
    code.resize(bytes / sizeof(sock_filter));
    return code;
  }

 private:
  std::unique_ptr<void, void (*)(void*)> m_rules{seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release};
  bool m_hasFailed = !m_rules;
};

/// An argument's low 32 bits, which are all that the kernel reads of an int.
scmp_arg_cmp argumentIs(unsigned argument, std::uint32_t value, std::uint32_t mask = ~0U) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

/// Before its third version, Landlock let a file that may only be read be emptied as it is opened.
void allowOpening(Filter& filter, const char* call, unsigned flags) {
  filter.add(call, {argumentIs(flags, 0, O_TRUNC)});
  for (const int mode : {O_WRONLY, O_RDWR}) filter.add(call, {argumentIs(flags, O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
}

std::vector<sock_filter> build(Trust trust) {
  constexpr std::uint32_t kNamespaces =
      CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
  constexpr std::uint32_t kSocketType = 0xf;
  Filter filter;
  filter.addAll(kHarmlessCalls);
  filter.addAll("socket connect bind", SCMP_ACT_ERRNO(EACCES));
  filter.add("socketpair", {argumentIs(0, AF_UNIX), argumentIs(1, SOCK_STREAM, kSocketType)});
  filter.add("clone", {argumentIs(0, 0, kNamespaces | CLONE_PARENT)});
  allowOpening(filter, "open", 1);
  allowOpening(filter, "openat", 2);
  for (const std::uint32_t request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX})
    filter.add("ioctl", {argumentIs(1, request)});
  if (trust == Trust::Tools) {
    filter.addAll(kCallsOfTools);
    return filter.program();
  }
  for (const char* call : {"kill", "tgkill"}) filter.add(call, {argumentIs(0, kOwnProcess)});
  for (const char* call : {"prlimit64", "sched_setaffinity"}) filter.add(call, {argumentIs(0, 0)});
  for (const std::uint32_t command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL})
    filter.add("fcntl", {argumentIs(1, command)});
  return filter.program();
}

}  // namespace

std::vector<sock_filter> makeCallFilter(Trust trust) {
  if (trust == Trust::UsersCode) return build(trust);
  static const std::vector<sock_filter> forTools = build(trust);
  return forTools;
}

}  // namespace gridlens
