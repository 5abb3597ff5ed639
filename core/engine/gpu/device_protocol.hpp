#pragma once

#include "core/base/dim3.hpp"
#include "core/platform/worker/protocol.hpp"

// The requests that need a GPU. The worker holds one allocation at a time, and places in it are offsets.

namespace gridlens::gpu {

struct GpuInfo {
  std::string name;
  int computeCapability = 0;
  unsigned multiprocessors = 0;
  std::uint64_t memoryBytes = 0;
  std::string problem;  // Why it cannot be used.

  auto fields() { return std::tie(name, computeCapability, multiprocessors, memoryBytes, problem); }
};

/// The answer to Task::FindDevice.
struct GpuSearch {
  std::string problem;  // Why no kernel can run; else `chosen` is valid.
  std::vector<GpuInfo> gpus;
  std::size_t chosen = 0;
  std::string driver;  // The newest CUDA that the driver supports: "13.0".

  auto fields() { return std::tie(problem, gpus, chosen, driver); }
};

struct KernelArgument {
  std::string bytes;        // Empty for a pointer.
  std::int64_t offset = 0;  // Where a pointer points.

  auto fields() { return std::tie(bytes, offset); }
};

/// A value for one of the module's variables.
struct SymbolValue {
  std::string name;
  std::string bytes;

  auto fields() { return std::tie(name, bytes); }
};

struct KernelLaunch {
  std::string ptx;  // The worker keeps the last few modules loaded, and their variables with them.
  std::string entry;
  Dim3 grid;
  Dim3 block;
  std::uint64_t sharedBytes = 0;
  std::uint64_t stackBytes = 0;  // For each thread; 0 for the default.
  bool isCooperative = false;    // If all its blocks fit the device at once.
  std::vector<KernelArgument> arguments;
  std::vector<SymbolValue> symbols;  // Set before it starts.

  auto fields() {
    return std::tie(ptx, entry, grid, block, sharedBytes, stackBytes, isCooperative, arguments, symbols);
  }
};

/// Follows Task::UseDevice.
struct DeviceRequest {
  enum class Operation : std::uint8_t {
    Reserve,  // `bytes` of zeros, in place of the allocation so far.
    Write,    // `data` to `to`.
    Read,     // `bytes` from `from`.
    Copy,     // `bytes` from `from` to `to`.
    Launch,
  };
  Operation operation = Operation::Reserve;
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t bytes = 0;
  std::string data;
  KernelLaunch launch;

  auto fields() { return std::tie(operation, from, to, bytes, data, launch); }
};

struct DeviceReply {
  enum class Status : std::uint8_t {
    Done,
    Refused,  // The launch's configuration.
    Faulted,  // The kernel, which spoils the worker's context for good.
    Failed,
  };
  Status status = Status::Done;
  std::string text;    // What was read, or what went wrong.
  double seconds = 0;  // Of a launch, between two CUDA events.

  auto fields() { return std::tie(status, text, seconds); }
};

}  // namespace gridlens::gpu
