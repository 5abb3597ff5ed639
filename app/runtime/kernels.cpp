// Kernels: how nvcc's stubs register and launch them, their attributes and their occupancy.
#include <cuda_occupancy.h>
#include <sys/single_threaded.h>

#include <map>
#include <optional>
#include <sstream>

#include "app/runtime/link.hpp"

using namespace gridlens::runtime;

namespace {

constexpr int kCompiledFor = 90;

struct Kernel {
  std::string entry;
  std::optional<cudaFuncAttributes> attributes;  // Asked for when they are first needed.
  std::vector<std::size_t> parameterBytes;
  bool hasSharedLimit = false;
};
using Kernels = std::map<const void*, Kernel>;

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  Stack stack;
  bool isCooperative = false;
};

// A launch's arguments may launch kernels themselves. By the time of a launch, the innermost line is its kernel's.
thread_local std::vector<Configuration> pushed;
thread_local Stack placeOfLaunch;

cudaDeviceProp device() {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  return properties;
}

Kernel* findKernel(const void* function) {
  const auto lock = lockState();
  const auto found = lasting<Kernels>().find(function);
  if (found == lasting<Kernels>().end()) return nullptr;
  Kernel& kernel = found->second;
  if (kernel.attributes) return &kernel;
  const Answer answer = Request("kernel").number("module", 0).text("entry", kernel.entry).send();
  cudaFuncAttributes attributes{};
  std::istringstream numbers(answer.text);
  numbers >> attributes.sharedSizeBytes >> attributes.maxThreadsPerBlock;
  for (std::size_t bytes = 0; numbers >> bytes;) kernel.parameterBytes.push_back(bytes);
  attributes.numRegs = static_cast<int>(answer.value);
  attributes.ptxVersion = attributes.binaryVersion = kCompiledFor;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(device().sharedMemPerBlock - attributes.sharedSizeBytes);
  attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  kernel.attributes = attributes;
  return &kernel;
}

std::string argumentsOf(const Kernel& kernel, void** arguments) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  constexpr std::size_t kUsualBytes = 32;
  std::string list = "[";
  list.reserve(kUsualBytes * (kernel.parameterBytes.size() + 1));
  for (std::size_t index = 0; index < kernel.parameterBytes.size(); ++index) {
    list += index == 0 ? R"({"bytes":")" : R"(,{"bytes":")";
    for (const unsigned char byte :
         std::span(static_cast<unsigned char*>(arguments[index]), kernel.parameterBytes[index]))
      list += {kDigits[byte >> 4], kDigits[byte & 15]};
    list += "\"}";
  }
  list += ']';
  return list;
}

cudaError_t launch(const void* function, const Configuration& configuration, void** arguments) {
  const Kernel* kernel = findKernel(function);
  const auto reject = [&](cudaError_t error, std::string_view message) {
    Request mistake("mistake");
    return mistake.number("code", error)
        .text("message", message)
        .flag("launch", true)
        .sendFrom(configuration.stack)
        .error;
  };
  if (!kernel) return reject(cudaErrorInvalidDeviceFunction, "the host launches a function that is no kernel");
  if (!isStream(configuration.stream))
    return reject(cudaErrorInvalidResourceHandle, "the launch's stream was never created, or was destroyed");
  Request request("launch");
  if (const cudaError_t error = addStream(request, configuration.stream)) return error;
  if (const std::size_t limit = chosenStackLimit()) request.number("stackLimit", limit);
  if (configuration.isCooperative) request.flag("cooperative", true);
  if (__libc_single_threaded != 0) request.flag("alone", true);
  request.number("module", 0).text("entry", kernel->entry).json("arguments", argumentsOf(*kernel, arguments));
  request.tuple("grid", configuration.grid).tuple("block", configuration.block);
  if (kernel->hasSharedLimit) request.number("sharedLimit", kernel->attributes->maxDynamicSharedSizeBytes);
  const Answer answer = request.number("shared", configuration.sharedBytes).sendFrom(configuration.stack);
  noteLaunch(answer);
  return answer.error;
}

}  // namespace

// gridlens has the program's one module already.
extern "C" {

void** __cudaRegisterFatBinary(void*) { return &lasting<void*>(); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void**, const char* function, char*, const char* entry, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  const auto lock = lockState();
  lasting<Kernels>()[function].entry = entry;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  pushed.push_back({grid, block, sharedBytes, stream, currentStack()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  if (pushed.empty()) return reportMistake(cudaErrorInvalidConfiguration, "the host calls a kernel without <<<...>>>");
  *grid = pushed.back().grid;
  *block = pushed.back().block;
  *sharedBytes = pushed.back().sharedBytes;
  *static_cast<cudaStream_t*>(stream) = pushed.back().stream;
  placeOfLaunch = std::move(pushed.back().stack);
  pushed.pop_back();
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return give(kernel, const_cast<void*>(function));
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) {
  return launch(kernel, {grid, block, sharedBytes, stream, placeOfLaunch}, arguments);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return launch(function, {grid, block, sharedBytes, stream, currentStack()}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return launch(function, {grid, block, sharedBytes, stream, currentStack(), true}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  if (!config) return fail(cudaErrorInvalidValue);
  Configuration configuration{config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream,
                              currentStack()};
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension) refuse("a launch in clusters is not supported");
    if (attribute.id == cudaLaunchAttributeCooperative) configuration.isCooperative = attribute.val.cooperative != 0;
  }
  return launch(function, configuration, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  const Kernel* kernel = findKernel(function);
  return kernel ? give(attributes, *kernel->attributes) : remember(cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  Kernel* kernel = findKernel(function);
  if (!kernel) return remember(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || kernel->attributes->sharedSizeBytes + value > device().sharedMemPerBlockOptin)
    return fail(cudaErrorInvalidValue, "a block cannot have that much shared memory");
  kernel->attributes->maxDynamicSharedSizeBytes = value;
  kernel->hasSharedLimit = true;
  return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaFuncSetSharedMemConfig(const void*, cudaSharedMemConfig) { return cudaSuccess; }

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
  const Kernel* kernel = findKernel(function);
  if (!kernel) return remember(cudaErrorInvalidDeviceFunction);
  const cudaOccDeviceProp properties(device());
  const cudaOccFuncAttributes attributes(*kernel->attributes);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, threads, sharedBytes))
    return remember(cudaErrorInvalidValue);
  return give(blocks, result.activeBlocksPerMultiprocessor);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t sharedBytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}
