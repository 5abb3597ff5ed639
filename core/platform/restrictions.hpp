#pragma once

#include <linux/filter.h>
#include <sys/resource.h>

#include <utility>
#include <vector>

#include "core/platform/process.hpp"

namespace gridlens {

/// A command's confinement, worked out in the parent, so that the child has only system calls left to make.
class Restrictions {
 public:
  /// Throws Error.
  explicit Restrictions(const Command& command);
  ~Restrictions();
  Restrictions(const Restrictions&) = delete;
  Restrictions& operator=(const Restrictions&) = delete;

  /// In the child, just before it executes. False if a step failed, which errno then names.
  bool impose();

 private:
  bool m_applies = false;
  int m_ruleset = -1;
  uid_t m_user = 0;  // 0: it stays ours.
  std::vector<std::pair<int, rlim_t>> m_limits;
  std::vector<sock_filter> m_filter;
};

}  // namespace gridlens
