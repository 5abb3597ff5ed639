// The chosen GPU's memory and launches, through the CUDA Runtime.

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <memory>

#include "app/worker/tasks.hpp"

namespace gridlens::worker {
namespace {

using Operation = gpu::DeviceRequest::Operation;
using Status = gpu::DeviceReply::Status;

constexpr std::size_t kLoadedModules = 8;
constexpr std::uint64_t kUsualStackBytes = 1024;
constexpr std::uint64_t kSharedBytesWithoutOptIn = 48 << 10;

std::string describe(cudaError_t error) {
  return fmt::format("{} ({})", cudaGetErrorString(error), cudaGetErrorName(error));
}

const std::string& gpuName() { return findGpus().gpus.at(findGpus().chosen).name; }

std::string freeMemoryText() {
  std::size_t available = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&available, &total) != cudaSuccess) return "other programs have taken it";
  return fmt::format("{} of its {} MB are free", available >> 20, total >> 20);
}

void check(cudaError_t error, std::string_view activity) {
  if (error == cudaSuccess) return;
  if (error == cudaErrorMemoryAllocation)
    throw Error(fmt::format("the {} has too little memory for {}: {}", gpuName(), activity, freeMemoryText()));
  if (error == cudaErrorUnsupportedPtxVersion)
    throw Error(
        fmt::format("the NVIDIA driver supports CUDA {}, which is too old for this compiler's PTX; update the "
                    "driver, or build gridlens with that toolkit",
                    findGpus().driver));
  if (error == cudaErrorInvalidPtx || error == cudaErrorNoKernelImageForDevice)
    throw Error(
        fmt::format("the driver cannot compile the kernel for the {}, which may lack one of its instructions: {}",
                    gpuName(), describe(error)));
  throw Error(fmt::format("the {} failed at {}: {}", gpuName(), activity, describe(error)));
}

dim3 toDim3(const Dim3& size) { return dim3(size.x, size.y, size.z); }

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event makeEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "a timer");
  return {event, cudaEventDestroy};
}

class Context {
 public:
  Context() {
    check(cudaSetDevice(static_cast<int>(findGpus().chosen)), "a context");
    m_started = makeEvent();
    m_finished = makeEvent();
  }

  gpu::DeviceReply answer(gpu::DeviceRequest& request) {
    gpu::DeviceReply reply;
    const std::uint64_t bytes = request.bytes;
    switch (request.operation) {
      case Operation::Reserve: reserve(bytes); break;
      case Operation::Write:
        copy(at(request.to, request.data.size()), request.data.data(), request.data.size(), cudaMemcpyHostToDevice);
        break;
      case Operation::Read:
        reply.text.resize(bytes);
        copy(reply.text.data(), at(request.from, bytes), bytes, cudaMemcpyDeviceToHost);
        break;
      case Operation::Copy:
        copy(at(request.to, bytes), at(request.from, bytes), bytes, cudaMemcpyDeviceToDevice);
        break;
      case Operation::Launch: return launch(request.launch);
    }
    return reply;
  }

 private:
  struct Module {
    std::string ptx;  // The driver may read it later, when a kernel is first needed.
    std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library{nullptr, cudaLibraryUnload};
  };

  static void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    check(cudaMemcpy(to, from, bytes, kind), "a copy");
  }

  char* at(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset + bytes > m_bytes) throw Error("the GPU's memory was lost during the run, since its worker ended");
    return static_cast<char*>(m_memory.get()) + offset;
  }

  void reserve(std::uint64_t bytes) {
    if (bytes > m_bytes || bytes < m_bytes / 2) {
      m_memory.reset();
      m_bytes = 0;
      if (bytes == 0) return;
      void* memory = nullptr;
      check(cudaMalloc(&memory, bytes), fmt::format("the {} MB that this run needs", (bytes + (1 << 20) - 1) >> 20));
      m_memory.reset(memory);
      m_bytes = bytes;
    }
    if (bytes > 0) check(cudaMemset(m_memory.get(), 0, bytes), "clearing memory");
  }

  cudaLibrary_t load(std::string& ptx) {
    const auto known = std::ranges::find(m_modules, ptx, &Module::ptx);
    if (known != m_modules.end()) {
      m_modules.splice(m_modules.begin(), m_modules, known);
      return known->library.get();
    }
    if (m_modules.size() == kLoadedModules) m_modules.pop_back();
    Module& module = m_modules.emplace_front(Module{std::move(ptx)});
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, module.ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0), "the kernel");
    module.library.reset(library);
    return library;
  }

  /// Everything that a launch needs beforehand, so that none of it falls between the events.
  const void* prepare(gpu::KernelLaunch& launch, cudaFuncAttributes& attributes) {
    cudaLibrary_t library = load(launch.ptx);
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, launch.entry.c_str()), "the kernel");
    check(cudaFuncGetAttributes(&attributes, kernel), "the kernel");  // Makes a lazy driver compile it.
    for (const gpu::SymbolValue& symbol : launch.symbols) {
      void* address = nullptr;
      std::size_t bytes = 0;
      const cudaError_t error = cudaLibraryGetGlobal(&address, &bytes, library, symbol.name.c_str());
      if (error == cudaErrorSymbolNotFound) continue;  // The driver drops a variable that nothing uses.
      check(error, symbol.name);
      copy(address, symbol.bytes.data(), std::min(bytes, symbol.bytes.size()), cudaMemcpyHostToDevice);
    }
    // A large stack takes gigabytes, so it is given back when a kernel needs none.
    if (launch.stackBytes != m_stackBytes) {
      check(cudaDeviceSetLimit(cudaLimitStackSize, std::max(launch.stackBytes, kUsualStackBytes)),
            fmt::format("a stack of {} KB for each thread, which recursion needs", launch.stackBytes >> 10));
      m_stackBytes = launch.stackBytes;
    }
    return kernel;
  }

  gpu::DeviceReply launch(gpu::KernelLaunch& launch) {
    cudaFuncAttributes attributes{};
    const void* kernel = prepare(launch, attributes);
    std::vector<void*> arguments;
    arguments.reserve(launch.arguments.size());
    for (gpu::KernelArgument& argument : launch.arguments) {
      if (argument.bytes.empty()) argument.bytes = packed(reinterpret_cast<std::uintptr_t>(at(0, 1)) + argument.offset);
      arguments.push_back(argument.bytes.data());
    }
    if (launch.block.volume() > static_cast<unsigned>(attributes.maxThreadsPerBlock))
      return {Status::Refused, fmt::format("with {} registers for each thread, a block can have at most {} threads",
                                           attributes.numRegs, attributes.maxThreadsPerBlock)};
    if (launch.sharedBytes + attributes.sharedSizeBytes > kSharedBytesWithoutOptIn &&
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(launch.sharedBytes)) != cudaSuccess)
      return {Status::Refused, fmt::format("a block cannot have {} bytes of shared memory",
                                           launch.sharedBytes + attributes.sharedSizeBytes)};

    const auto start = [&](auto launcher) {
      check(cudaEventRecord(m_started.get(), nullptr), "a timer");
      return launcher(kernel, toDim3(launch.grid), toDim3(launch.block), arguments.data(), launch.sharedBytes, nullptr);
    };
    cudaError_t refusal = launch.isCooperative ? start(cudaLaunchCooperativeKernel) : start(cudaLaunchKernel);
    if (refusal == cudaErrorCooperativeLaunchTooLarge) refusal = start(cudaLaunchKernel);
    const cudaError_t recorded = cudaEventRecord(m_finished.get(), nullptr);
    if (const cudaError_t fault = cudaDeviceSynchronize(); fault != cudaSuccess) {
      return {Status::Faulted, fault == cudaErrorLaunchTimeout ? "the display's watchdog ended it for taking too long"
                                                               : describe(fault)};
    }
    if (refusal == cudaErrorInvalidValue || refusal == cudaErrorInvalidConfiguration ||
        refusal == cudaErrorLaunchOutOfResources)
      return {Status::Refused, describe(refusal)};
    check(refusal, "the launch and its threads' local memory");
    check(recorded, "a timer");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, m_started.get(), m_finished.get()), "a timer");
    return {.seconds = milliseconds / 1000.0};
  }

  Event m_started{nullptr, cudaEventDestroy};
  Event m_finished{nullptr, cudaEventDestroy};
  std::unique_ptr<void, decltype(&cudaFree)> m_memory{nullptr, cudaFree};
  std::uint64_t m_bytes = 0;
  std::uint64_t m_stackBytes = 0;
  std::list<Module> m_modules;  // The most recently used first.
};

}  // namespace

gpu::DeviceReply useDevice(gpu::DeviceRequest request) {
  try {
    static Context context;
    return context.answer(request);
  } catch (const Error& error) {
    return {Status::Failed, error.diagnostics().front().message};
  }
}

}  // namespace gridlens::worker
