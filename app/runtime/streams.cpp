// Streams and events. Every call finishes before it returns; gridlens is told of the order that the program asks for.
#include <atomic>
#include <chrono>
#include <map>
#include <optional>

#include "app/runtime/link.hpp"

using namespace gridlens::runtime;

namespace {

using Clock = std::chrono::steady_clock;

struct Event {
  bool isTimed = true;
  std::optional<Clock::time_point> recorded;
};
using Events = std::map<cudaEvent_t, Event>;
using Streams = std::map<cudaStream_t, unsigned>;  // Their flags.

template <class Handle>
Handle newHandle() {
  static std::atomic<std::uintptr_t> next = 16;  // The first few name the default streams.
  return reinterpret_cast<Handle>(next++);
}

cudaError_t addEvent(Request& request, cudaEvent_t event) {
  const auto lock = lockState();
  request.address("event", event);
  if (lasting<Events>().contains(event)) return cudaSuccess;
  return fail(cudaErrorInvalidResourceHandle, "its event was never created, or was destroyed");
}

cudaError_t await(Request& request, bool isQuery) {
  request.flag("query", isQuery).send();
  return hearFromKernels();
}

cudaError_t awaitStream(cudaStream_t stream, const char* op, bool isQuery) {
  Request request(op);
  const cudaError_t error = addStream(request, stream);
  return error ? error : await(request, isQuery);
}

cudaError_t awaitEvent(cudaEvent_t event, bool isQuery) {
  Request request("wait");
  const cudaError_t error = addEvent(request, event);
  return error ? error : await(request, isQuery);
}

cudaError_t connect(const char* op, cudaStream_t stream, cudaEvent_t event) {
  Request request(op);
  if (const cudaError_t error = addEvent(request, event)) return error;
  const cudaError_t error = addStream(request, stream);
  return error ? error : request.send().error;
}

}  // namespace

bool gridlens::runtime::isStream(cudaStream_t stream) {
  const auto lock = lockState();
  return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread || lasting<Streams>().contains(stream);
}

cudaError_t gridlens::runtime::addStream(Request& request, cudaStream_t stream) {
  if (!stream) stream = defaultStream;
  if (!stream || stream == cudaStreamLegacy) {
    request.number("stream", 0);
  } else if (stream == cudaStreamPerThread) {
    thread_local auto* const own = newHandle<cudaStream_t>();
    request.address("stream", own);
  } else {
    const auto lock = lockState();
    const auto found = lasting<Streams>().find(stream);
    if (found == lasting<Streams>().end())
      return reportMistake(cudaErrorInvalidResourceHandle, "the call's stream was never created, or was destroyed");
    request.address("stream", stream).flag("nonBlocking", (found->second & cudaStreamNonBlocking) != 0);
  }
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const auto lock = lockState();
  auto* const handle = newHandle<cudaStream_t>();
  lasting<Streams>()[handle] = flags;
  return give(stream, handle);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto lock = lockState();
  return lasting<Streams>().erase(stream) != 0 ? cudaSuccess : remember(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return awaitStream(stream, "wait", false); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return awaitStream(stream, "wait", true); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return connect("follow", stream, event);
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void*, size_t, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamGetDevice(cudaStream_t, int* device) { return give(device, 0); }

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return give(status, cudaStreamCaptureStatusNone);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned) {
  const cudaError_t status = awaitStream(stream, "callback", false);
  if (status == cudaErrorInvalidResourceHandle) return status;
  callback(stream, status, data);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const cudaError_t status = awaitStream(stream, "callback", false);
  if (status == cudaSuccess) function(data);
  return status;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const auto lock = lockState();
  auto* const handle = newHandle<cudaEvent_t>();
  lasting<Events>()[handle].isTimed = (flags & cudaEventDisableTiming) == 0;
  return give(event, handle);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const auto lock = lockState();
  return lasting<Events>().erase(event) != 0 ? cudaSuccess : remember(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto lock = lockState();
  const cudaError_t status = connect("record", stream, event);
  if (status == cudaSuccess) lasting<Events>()[event].recorded = Clock::now();
  return status;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return awaitEvent(event, false); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return awaitEvent(event, true); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto lock = lockState();
  const auto timeOf = [](cudaEvent_t handle) {
    const auto found = lasting<Events>().find(handle);
    return found != lasting<Events>().end() && found->second.isTimed ? found->second.recorded : std::nullopt;
  };
  if (!timeOf(start) || !timeOf(end))
    return fail(cudaErrorInvalidResourceHandle, "one of its events was never recorded, or keeps no time");
  Request("elapsed").address("event", end).send();
  return give(milliseconds, std::chrono::duration<float, std::milli>(*timeOf(end) - *timeOf(start)).count());
}

/// For PyTorch's extensions. Python puts its current stream in place of this one.
extern "C" cudaStream_t gridlensCallersStream() {
  static auto* const only = [] {
    cudaStream_t made = nullptr;
    cudaStreamCreate(&made);
    return made;
  }();
  return only;
}
