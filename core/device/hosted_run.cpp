#include "core/device/hosted_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <set>

#include "core/base/limits.hpp"
#include "core/base/look_alikes.hpp"
#include "core/device/launch_capture.hpp"
#include "core/languages/frontend.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens {
namespace hosted {
namespace {

constexpr std::uint64_t kDeviceBytes = std::uint64_t{80} << 30;

struct Answer {
  std::uint64_t value = 0;
  std::string text;
};

std::string describeDevice(const DeviceProfile& device) {
  const auto axes = [](const Dim3& size) { return fmt::format("{} {} {}", size.x, size.y, size.z); };
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} NVIDIA {}", device.computeCapability / 10,
                     device.computeCapability % 10, device.multiprocessors, device.threadsPerMultiprocessor,
                     device.blocksPerMultiprocessor, device.threadsPerBlock, axes(device.maxBlock),
                     axes(device.maxGrid), device.sharedBytesPerBlock, device.sharedBytesByOptIn,
                     device.sharedBytesPerMultiprocessor, device.reservedSharedBytes, device.registersPerBlock,
                     device.registersPerMultiprocessor, device.name);
}

Command commandOf(const Host& host, const Source& source) {
  Command command = host.command;
  command.words.insert(command.words.end(), source.arguments.begin(), source.arguments.end());
  command.hasChannel = true;
  command.readsInput = source.readsInput;
  command.patience = limits().hostTime;
  command.keptBytes = limits().hostOutputBytes();
  return command;
}

/// Plays the device for one run of the host code.
class LiveDevice {
 public:
  LiveDevice(Host host, const Source& source, const RunOptions& options, std::optional<std::size_t> wanted,
             const std::stop_token& stop)
      : m_host(std::move(host)),
        m_source(source),
        m_options(options),
        m_stop(stop),
        m_record(m_host.plan, options, limits().memoryBytes, wanted),
        m_child(commandOf(m_host, source), stop) {
    for (HostModule& module : m_host.modules) m_modules.load(std::move(module));
  }

  HostedRun run() && {
    while (!m_isOver) {
      const std::optional<Request> request = m_channel.next();
      if (!request) break;
      serve({*request, m_channel, m_memory, m_record, [&] { return lineOf(*request); }});
    }
    if (m_isOver) m_child.kill();
    ProcessOutcome outcome = m_child.finish();
    if (!m_isOver) reportEnding(outcome);
    for (const Allocation* allocation : m_memory.all()) m_record.retire(*allocation);
    constexpr int kShellOffset = 128;
    const bool hasExited = outcome.ending == ProcessOutcome::Ending::Exited;
    return std::move(m_record).finish({.text = std::move(outcome.output),
                                       .exitStatus = outcome.code + (hasExited ? 0 : kShellOffset),
                                       .errors = std::move(outcome.errors),
                                       .hasKernelOutput = true});
  }

 private:
  int lineOf(const Request& request) const {
    if (request.has("line") || !m_host.lineOf) return static_cast<int>(request.number("line", 0));
    return m_host.lineOf(request.numbers("stack"));
  }

  void serve(const Call& call) try {
    const Answer answer = dispatch(call);
    if (!m_isOver) m_channel.answer(answer.value, answer.text);
  } catch (const CallFailed& failure) {
    m_channel.answer(failure);
  } catch (const HostMemoryLost&) {
    m_crash = {call.line(), ", because this call's host memory is shorter than its size says, or is none at all"};
  } catch (const Error& error) {
    if (!error.diagnostics().front().file.empty()) throw;
    throw Error(error.diagnostics().front().message, m_source.file, call.line());
  }

  Answer dispatch(const Call& call) {
    const Request& request = call.request;
    const std::string op = request.text("op");
    if (op == "module") return {m_modules.load(request)};
    if (op == "symbol") return findSymbol(request);
    if (op == "kernel") return describeKernel(request);
    if (op == "memory") return {kDeviceBytes - m_memory.deviceBytes()};
    if (op == "device") return {kDeviceBytes, describeDevice(*m_options.device)};
    if (op == "mistake") {
      const auto code = static_cast<ErrorCode>(request.number("code"));
      call.fail({.kind = code == ErrorCode::Assert ? FindingKind::Assert : FindingKind::InvalidPointer,
                 .message = request.text("message")},
                code);
    }
    if (op == "refuse") throw Error(withLookAlikeNamed(request.text("message")));
    if (op == "pointer") {
      const Allocation* allocation = m_memory.find(request.number("address"));
      return {allocation ? static_cast<std::uint64_t>(allocation->kind) : 0};
    }
    if (op == "crash") {
      m_crash = {call.line(), causeOfCrash(request)};
    } else if (op == "reset") {
      reset();
    } else if (m_hasAsserted) {
      throw CallFailed(ErrorCode::Assert, "device-side assert triggered");
    } else if (op == "launch") {
      return launch(call);
    } else if (op == "allocate") {
      return {allocate(request)};
    } else if (op == "share") {
      share(request);
    } else if (op == "copy") {
      copyMemory(call);
    } else if (op == "set") {
      setMemory(call);
    } else if (op == "free") {
      freeMemory(call);
    } else {
      throw Error(fmt::format("the host code asks gridlens for '{}', which it does not know", op));
    }
    return {};
  }

  Answer findSymbol(const Request& request) {
    std::function<Allocation&()> sharing;
    if (request.has("address")) sharing = [&]() -> Allocation& { return share(request); };
    const Allocation& variable = m_modules.findSymbol(request, sharing);
    return {variable.address, std::to_string(variable.bytes)};
  }

  Answer describeKernel(const Request& request) {
    const HostModule& module = m_modules.moduleOf(request).code;
    const std::string entry = request.text("entry");
    const ptx::Function* function = module.module->findFunction(entry);
    if (!function) throw Error(fmt::format("the compiled code has no kernel {}", entry));
    const HostKernel kernel = module.kernels.contains(entry) ? module.kernels.at(entry) : HostKernel();
    const auto& limit = function->maxThreads;
    std::string text = fmt::format("{} {}", kernel.sharedBytes,
                                   limit ? (*limit)[0] * (*limit)[1] * (*limit)[2] : m_options.device->threadsPerBlock);
    for (const ptx::Variable& parameter : function->parameters) text += fmt::format(" {}", parameter.bytes);
    return {kernel.registers, std::move(text)};
  }

  static void requireRoom(std::uint64_t bytes, std::uint64_t used) {
    if (bytes > kDeviceBytes - used) throw CallFailed(ErrorCode::MemoryAllocation, "out of memory");
    if (used + bytes <= limits().memoryBytes) return;
    throw Error(fmt::format("the buffers would take {}, but the budget is {}; --max-memory raises it",
                            bytesText(static_cast<double>(used + bytes)),
                            bytesText(static_cast<double>(limits().memoryBytes))));
  }

  std::uint64_t allocate(const Request& request) {
    const std::uint64_t bytes = request.number("bytes");
    requireRoom(bytes, m_memory.deviceBytes());
    Allocation& allocation = m_memory.addToDevice(bytes);
    allocation.pitch = request.number("pitch", 0);
    if (request.has("name")) {
      allocation.array.name = request.text("name");
      allocation.naming = Allocation::Naming::Own;
    }
    const std::optional<ElementType> type = request.type();
    allocation.isTyped = type.has_value();
    allocation.setType(type.value_or(allocation.array.type));
    Array shaped = allocation.array;
    shaped.shape = request.numbers("shape");
    shaped.columnMajor = request.flag("columnMajor");
    if (request.has("shape") && shaped.bytes() == bytes) allocation.array = std::move(shaped);
    return allocation.address;
  }

  Allocation& share(const Request& request) {
    requireRoom(request.number("bytes"), 0);
    Allocation* allocation =
        m_memory.addInHost(request.flag("managed") ? Allocation::Kind::Managed : Allocation::Kind::Pinned,
                           request.number("address"), request.number("bytes"), request.number("reach"));
    if (!allocation) throw CallFailed(ErrorCode::InvalidValue, "the memory is empty, or shared already");
    return *allocation;
  }

  void reset() {
    for (const Allocation* allocation : m_memory.all()) {
      if (allocation->array.kind != ArrayKind::Buffer) continue;
      m_record.retire(*allocation);
      m_memory.remove(*allocation);
    }
    m_modules.reset();
    m_heap = nullptr;
    m_hasAsserted = false;
  }

  Answer launch(const Call& call) {
    LaunchCapture capture(call, m_host.plan, m_modules.moduleOf(call.request), m_heap);
    auto plan = std::make_shared<LaunchPlan>(capture.takePlan());
    plan->isLibrary = capture.isLibrary();
    Source source = m_source;
    source.captured = plan;
    if (!plan->isLibrary && m_linesRead.insert(plan->launches[0].line).second)
      plan->findings = frontendOf(source).checkLaunchText(*plan);
    Run run = runPlan(source, plan, m_options, m_stop);
    const auto find = [&](FindingKind kind) { return std::ranges::find(run.findings, kind, &Finding::kind); };
    const auto refusal = find(FindingKind::InvalidLaunch);
    const std::string reason = refusal == run.findings.end() ? "" : refusal->message;
    m_hasAsserted = find(FindingKind::Assert) != run.findings.end();
    m_isOver = find(FindingKind::StepLimit) != run.findings.end();
    m_heap = run.left->heap;
    capture.commit(run);
    const LaunchResult result = run.launches[0];
    capture.sign(result, m_record.addLaunch(std::move(run)));
    if (!reason.empty()) throw CallFailed(ErrorCode::InvalidValue, reason);
    return {m_hasAsserted ? static_cast<std::uint64_t>(ErrorCode::Assert) : 0, result.printed};
  }

  std::string causeOfCrash(const Request& request) {
    for (const std::uint64_t address : request.numbers("addresses")) {
      const Allocation* allocation = m_memory.find(address);
      if (allocation && !allocation->isInHost())
        return ", while it held a device pointer; host code must copy device memory before it reads or writes it";
      if (m_memory.findFreed(address)) return ", while it held a pointer that was freed";
    }
    return {};
  }

  void reportEnding(const ProcessOutcome& outcome) {
    using Ending = ProcessOutcome::Ending;
    if (outcome.ending == Ending::Exited) return;
    Finding finding{.kind = FindingKind::StepLimit};
    if (outcome.ending == Ending::TimedOut) {
      finding.message = fmt::format(
          "the host code was ended after {} s of its own, kernels not counted; --max-seconds gives it longer",
          limits().hostTime.count());
    } else if (outcome.ending == Ending::Flooded) {
      finding.message =
          fmt::format("the host code was ended after printing {} MB", commandOf(m_host, m_source).floodBytes() >> 20);
    } else {
      const std::string signal = outcome.signalName();
      const bool isBadAddress = signal == "SIGSEGV" || signal == "SIGBUS";
      finding.kind = isBadAddress ? FindingKind::InvalidPointer : FindingKind::Assert;
      finding.line = m_crash.line;
      finding.message = fmt::format("the host code died of {}{}", signal, m_crash.cause);
    }
    m_record.addFinding(std::move(finding));
  }

  struct Crash {
    int line = 0;
    std::string cause;
  };

  Host m_host;
  const Source& m_source;
  const RunOptions& m_options;
  std::stop_token m_stop;
  Record m_record;
  Process m_child;
  Channel m_channel{m_child};
  Allocations m_memory;
  Modules m_modules{m_source.file, m_memory, m_channel, m_stop};
  std::shared_ptr<const HeapContents> m_heap;
  std::set<int> m_linesRead;  // Of the launches whose text has been checked.
  Crash m_crash;
  bool m_hasAsserted = false;  // The device is then unusable until it is reset.
  bool m_isOver = false;       // A kernel hung, so the host would wait for ever.
};

}  // namespace
}  // namespace hosted

HostedRun runHosted(const Source& source, const RunOptions& options, std::optional<std::size_t> wanted,
                    const std::stop_token& stop, const std::string& folder) try {
  if (options.backend == Backend::Gpu)
    throw Error("the launches of host code are checked on the CPU only; leave out --backend gpu", source.file);
  if (!source.settings.empty())
    throw Error("--set changes a directive's constant, and host code has none; pass it arguments after --",
                source.file);
  const auto started = std::chrono::steady_clock::now();
  Host host = frontendOf(source).makeHost(source, stop);
  if (!folder.empty()) host.command.folder = folder;
  const std::chrono::duration<double> building = std::chrono::steady_clock::now() - started;
  HostedRun run = hosted::LiveDevice(std::move(host), source, options, wanted, stop).run();
  run.summary.compileSeconds = building.count();
  return run;
} catch (const std::bad_alloc&) {
  throw Error("this machine has too little memory for the host code's buffers", source.file);
}

}  // namespace gridlens
