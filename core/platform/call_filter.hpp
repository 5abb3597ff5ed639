#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <vector>

namespace gridlens {

/// Stands in a filter for the number of the process that will load it, which is not known before that starts.
inline constexpr std::uint32_t kOwnProcess = 0x7ffffe5d;

enum class Trust { Tools, UsersCode };

/// A seccomp program that allows only the system calls that computing and files need. Throws Error.
std::vector<sock_filter> makeCallFilter(Trust trust);

}  // namespace gridlens
