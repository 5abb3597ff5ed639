#pragma once

#include <sys/resource.h>

#include <csignal>

namespace gridlens {

/// While it lives, no file can grow past so many bytes.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes = 100) {
    getrlimit(RLIMIT_FSIZE, &m_before);
    const rlimit small{bytes, m_before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() { setrlimit(RLIMIT_FSIZE, &m_before); }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

 private:
  rlimit m_before{};
};

}  // namespace gridlens
