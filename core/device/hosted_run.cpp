#include "core/device/hosted_run.hpp"
#include "core/device/call_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <new>

#include "core/base/limits.hpp"
#include "core/base/look_alikes.hpp"
#include "core/device/ending.hpp"
#include "core/device/launch_capture.hpp"
#include "core/device/launcher.hpp"
#include "core/device/page_rests.hpp"
#include "core/device/short_grids.hpp"
#include "core/device/supervisor.hpp"
#include "core/device/suspect_calls.hpp"
#include "core/device/waits.hpp"
#include "core/languages/frontend.hpp"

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

/// Beside its file, where its data is. Only an argument that names a file in our own folder keeps it there.
std::string folderOf(const Source& source) {
  std::error_code missing;
  const auto namesFileHere = [&](const std::filesystem::path& word) {
    return word.is_relative() && std::filesystem::exists(word, missing);
  };
  if (!source.hostFolder.empty() || std::ranges::any_of(source.arguments, namesFileHere)) return source.hostFolder;
  const std::filesystem::path beside = std::filesystem::path(source.file).parent_path();
  return std::filesystem::is_directory(beside, missing) ? beside : "";
}

Command commandOf(const Host& host, const Source& source, const Audience& audience, Supervisor& supervisor) {
  Command command = host.command;
  command.onOutput = audience.output;
  command.mayGoOn = [&supervisor] { return supervisor.letsHostGoOn(); };
  command.folder = folderOf(source);
  command.runsUsersCode = true;
  if (source.seed != 0) command.environment.push_back(fmt::format("GRIDLENS_SEED={}", source.seed));
  if (source.assignmentLines > 0) command.environment.emplace_back("GRIDLENS_ANNOUNCES_ENDING=1");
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
             const std::stop_token& stop, const Audience& audience)
      : m_host(std::move(host)),
        m_source(source),
        m_options(options),
        m_stop(stop),
        m_record(m_host.plan, options, wanted),
        m_supervisor(options, audience.progress),
        m_child(commandOf(m_host, source, audience, m_supervisor), stop) {
    for (HostModule& module : m_host.modules) m_modules.load(std::move(module));
  }

  HostedAttempt run() && {
    std::exception_ptr refusal;
    try {
      while (!m_isOver && !m_supervisor.hasEndedIt()) {
        const std::optional<Request> request = m_channel.next();
        if (!request) break;
        serve({m_parts, *request, siteOf(*request)});
      }
    } catch (const Error& error) {
      if (m_record.launches() == 0) throw;
      refusal = std::current_exception();
      m_isOver = true;
      const int line = error.diagnostics().front().line;
      m_record.addUnchecked(
          fmt::format("the rest of the run, which was refused{}", line > 0 ? fmt::format(" at line {}", line) : ""));
    }
    if (m_isOver || m_supervisor.hasEndedIt()) m_child.kill();
    ProcessOutcome outcome = m_child.finish();
    m_isOver |= m_supervisor.hasEndedIt();
    if (m_supervisor.limit()) m_record.addFinding(*m_supervisor.limit());
    std::vector<Allocation*> left = m_memory.all();
    std::ranges::sort(left, {}, &Allocation::number);
    for (const Allocation* allocation : left) {
      if (!m_isOver) m_suspects.release(*allocation);
      if (!m_isOver) m_shortGrids.release(*allocation);
      m_record.retire(*allocation);
    }
    if (!m_isOver) reportEnding(outcome);
    constexpr int kShellOffset = 128;
    const bool hasExited = outcome.ending == ProcessOutcome::Ending::Exited;
    HostOutput output{.text = std::move(outcome.output),
                      .exitStatus = refusal ? 0 : outcome.code + (hasExited ? 0 : kShellOffset),
                      .errors = std::move(outcome.errors),
                      .hasKernelOutput = true};
    HostedRun hosted = std::move(m_record).finish(std::move(output), m_source.waivers);
    hosted.summary.wasInterrupted = m_supervisor.wasInterrupted();
    hosted.calls = std::move(m_calls).finish(hosted.summary);
    return {std::move(hosted), refusal};
  }

 private:
  Site siteOf(const Request& request) const {
    if (request.has("line") || !m_host.lineOf)
      return [line = static_cast<int>(request.number("line", 0))] { return line; };
    return [this, stack = request.numbers("stack")] { return m_host.lineOf(stack); };
  }

  void serve(const Call& call) try {
    const Answer answer = dispatch(call);
    if (!m_isOver && !m_supervisor.hasEndedIt()) m_channel.answer(answer.value, answer.text);
  } catch (BadCall& mistake) {
    mistake.finding.line = call.line();
    m_suspects.explainNull(mistake.finding);
    m_record.addFinding(mistake.finding);
    m_calls.addPlain(call, "failed");
    m_channel.answer(mistake);
  } catch (const CallFailed& failure) {
    m_channel.answer(failure);
  } catch (const HostMemoryLost&) {
    m_ending.noteLostMemory(call);
  } catch (const Error& error) {
    if (!error.diagnostics().front().file.empty()) throw;
    throw Error(error.diagnostics().front().message, m_source.file, call.line());
  }

  Answer dispatch(const Call& call) {
    const Request& request = call.request;
    const std::string op = request.text("op");
    m_calls.addPlain(call, op);
    if (op == "module") return {m_modules.load(request)};
    if (op == "symbol") return findSymbol(request);
    if (op == "kernel") return describeKernel(request);
    if (op == "memory") return {kDeviceBytes - m_memory.deviceBytes()};
    if (op == "device") return {kDeviceBytes, describeDevice(*m_options.device)};
    if (op == "mistake") {
      m_hasFailedLaunch |= request.flag("launch");
      const auto code = static_cast<ErrorCode>(request.number("code"));
      throw BadCall({.kind = code == ErrorCode::Assert ? FindingKind::Assert : FindingKind::InvalidPointer,
                     .message = request.text("message")},
                    code);
    }
    if (op == "refuse") throw Error(withLookAlikeNamed(request.text("message")));
    if (op == "pointer") {
      const Allocation* allocation = m_memory.find(request.number("address"));
      return {allocation ? static_cast<std::uint64_t>(allocation->kind) : 0};
    }
    if (op == "touch") {
      const AddressRange harmless = m_waits.touch(call);
      return {0, fmt::format("{} {}", harmless.begin, harmless.end)};
    }
    if (m_waits.serve(op, call)) return {};
    if (op == "crash") {
      m_ending.noteCrash(call);
    } else if (op == "ending") {
      m_ending.noteFailure(call);
    } else if (op == "failed") {
      m_suspects.noteFailure(call);
    } else if (op == "noticed") {
      m_suspects.excuseFailures();
    } else if (op == "reset") {
      reset(call);
    } else if (m_hasAsserted) {
      throw CallFailed(ErrorCode::Assert, "device-side assert triggered");
    } else if (op == "launch") {
      return launch(call);
    } else if (op == "allocate") {
      return {allocate(call)};
    } else if (op == "share") {
      Allocation& allocation = share(request);
      allocation.madeAt = call.line;
      markPageRest(call, allocation);
      m_calls.add(call, "allocate", {{&allocation, HostCalls::Use::Allocated}});
    } else if (op == "copy" || op == "set") {
      m_suspects.noteAttempt(call, op == "set");
      const std::optional<Transferred> transfer = op == "copy" ? copyMemory(call) : setMemory(call);
      if (transfer) m_calls.addTransfer(call, *transfer);
      if (transfer)
        m_suspects.noteTransfer(call, *transfer);
      else if (op == "set")
        m_suspects.noteEmptyFill(call);
      return {transfer && m_waits.addTransfer(call, *transfer) ? 1U : 0U};
    } else if (op == "free") {
      release(call, findToFree(call));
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
    const DeviceProfile& device = *m_options.device;
    std::uint64_t threads = limit ? (*limit)[0] * (*limit)[1] * (*limit)[2] : device.threadsPerBlock;
    while (threads > 1 && checkLaunch(device, {}, {threads}, 0, {.registers = kernel.registers})) --threads;
    std::string text = fmt::format("{} {}", kernel.sharedBytes, threads);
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

  std::uint64_t allocate(const Call& call) {
    const Request& request = call.request;
    const std::uint64_t bytes = request.number("bytes");
    requireRoom(bytes, m_memory.deviceBytes());
    Allocation& allocation = m_memory.addToDevice(bytes);
    allocation.pitch = request.number("pitch", 0);
    allocation.width = allocation.pitch != 0 ? request.number("width", allocation.pitch) : 0;
    allocation.madeAt = call.line;
    if (request.has("name")) {
      allocation.array.name = request.text("name");
      allocation.naming = Allocation::Naming::Own;
    }
    giveShape(allocation, request);
    m_calls.add(call, "allocate", {{&allocation, HostCalls::Use::Allocated}});
    if (request.has("stream")) m_waits.addAllocation(call, allocation);
    return allocation.address;
  }

  static void giveShape(Allocation& allocation, const Request& request) {
    const std::optional<ElementType> type = request.type();
    allocation.isTyped = type.has_value();
    allocation.setType(type.value_or(allocation.array.type));
    Array shaped = allocation.array;
    shaped.shape = request.numbers("shape");
    shaped.columnMajor = request.flag("columnMajor");
    if (request.has("shape") && shaped.bytes() == allocation.bytes) allocation.array = std::move(shaped);
  }

  Allocation& share(const Request& request) {
    requireRoom(request.number("bytes"), 0);
    Allocation* allocation =
        m_memory.addInHost(request.flag("managed") ? Allocation::Kind::Managed : Allocation::Kind::Pinned,
                           request.number("address"), request.number("bytes"), request.number("reach"));
    if (!allocation) throw CallFailed(ErrorCode::InvalidValue, "the memory is empty, or shared already");
    giveShape(*allocation, request);
    if (const std::uint64_t page = request.number("page", 0)) {
      const bool ownsPages = !allocation->isRegistered() || request.flag("ownsPages");
      const std::uint64_t end = allocation->address + allocation->bytes + (ownsPages ? page - 1 : 0);
      allocation->ownPages = {(allocation->address + page - 1) / page * page, end / page * page};
    }
    return *allocation;
  }

  void release(const Call& call, const Allocation& allocation) {
    m_calls.add(call, "free", {{&allocation, HostCalls::Use::Freed}});
    m_waits.release(call, allocation);
    m_suspects.checkPageRest(allocation);
    m_suspects.release(allocation);
    m_shortGrids.release(allocation);
    m_record.retire(allocation);
    m_memory.remove(allocation);
  }

  void reset(const Call& call) {
    m_waits.finishAll();
    for (const Allocation* allocation : m_memory.all())
      if (allocation->array.kind == ArrayKind::Buffer) release(call, *allocation);
    m_modules.reset();
    m_heap = nullptr;
    m_hasAsserted = false;
  }

  Answer launch(const Call& call) {
    LaunchCapture capture(call, m_host.plan, m_modules.moduleOf(call.request), m_heap);
    LaunchPlan plan = capture.takePlan();
    plan.isLibrary = capture.isLibrary();
    if (!m_supervisor.letsLaunch(plan.launches[0].line)) return {};
    Run run = m_launcher.judge(call, std::move(plan), m_supervisor.ofLaunch());
    if (run.wasInterrupted) m_supervisor.noteInterrupt();
    const auto find = [&](FindingKind kind) { return std::ranges::find(run.findings, kind, &Finding::kind); };
    const auto refusal = find(FindingKind::InvalidLaunch);
    const std::string reason = refusal == run.findings.end() ? "" : refusal->message;
    m_hasAsserted = find(FindingKind::Assert) != run.findings.end();
    m_isOver = run.endedEarly && !m_hasAsserted && refusal == run.findings.end();
    m_heap = run.left->heap;
    capture.commit(run);
    capture.useParameterNames(run);
    m_calls.addLaunch(call, run);
    if (!run.wasInterrupted) m_suspects.noteLaunch(run);
    if (!run.wasInterrupted) m_shortGrids.noteLaunch(call, run);
    const LaunchResult& result = run.launches[0];
    capture.sign(result, m_record.addLaunch(run));
    if (!reason.empty()) throw CallFailed(codeOfRefusal(*run.plan, capture.kernel()), reason);
    if (!m_isOver) m_waits.addLaunch(call, run);
    return {m_hasAsserted ? static_cast<std::uint64_t>(ErrorCode::Assert) : 0, result.printed};
  }

  /// The card has a code of its own for too many registers, and for a cooperative grid that does not fit.
  ErrorCode codeOfRefusal(const LaunchPlan& plan, const HostKernel& kernel) const {
    const Launch& launch = plan.launches[0];
    KernelDemands demands{.staticSharedBytes = kernel.sharedBytes,
                          .dynamicSharedLimit = plan.resumed->dynamicSharedLimit};
    if (const auto& limit = plan.module->findFunction(launch.entry)->maxThreads)
      demands.maxThreads = Dim3{(*limit)[0], (*limit)[1], (*limit)[2]};
    const auto isRefused = [&] {
      return checkLaunch(*m_options.device, launch.grid, launch.block, launch.sharedBytes, demands).has_value();
    };
    if (isRefused()) return ErrorCode::InvalidValue;
    demands.registers = launch.registers;
    if (isRefused()) return ErrorCode::OutOfResources;
    return launch.isCooperative ? ErrorCode::CooperativeTooLarge : ErrorCode::InvalidValue;
  }

  void reportEnding(const ProcessOutcome& outcome) {
    m_suspects.reportIgnoredFailures();
    if (std::optional<Finding> failure = m_ending.judge(outcome, m_child.floodBytes())) {
      if (failure->kind == FindingKind::InvalidPointer) m_suspects.explainNull(*failure);
      if (const Allocation* overrun = m_ending.overrun()) failure->hint = m_suspects.causeOfHostOverrun(*overrun);
      m_record.addFinding(std::move(*failure));
    } else if (m_parts.isCpp() && !m_hasAsserted) {  // Python frees its arrays, and waits, as it ends.
      m_waits.reportLostOutput();
      m_ending.reportLeaks();
    }
    if (outcome.ending == ProcessOutcome::Ending::Exited && m_record.launches() == 0 && !m_hasFailedLaunch)
      m_record.addFinding({.kind = FindingKind::NothingLaunched,
                           .severity = Severity::Warning,
                           .message = "the host code ends without launching a kernel, so no kernel was checked"});
  }

  Host m_host;
  const Source& m_source;
  const RunOptions& m_options;
  std::stop_token m_stop;
  Launcher m_launcher{m_source};
  Record m_record;
  Supervisor m_supervisor;
  CallLog m_calls;
  Process m_child;
  Channel m_channel{m_child};
  Allocations m_memory;
  Modules m_modules{m_source.file, m_memory, m_channel, m_stop};
  std::shared_ptr<const HeapContents> m_heap;
  DeviceParts m_parts{m_host, m_channel, m_memory, m_record, m_options, m_stop};
  Waits m_waits{m_parts};
  SuspectCalls m_suspects{m_parts};
  ShortGrids m_shortGrids{m_parts};
  Ending m_ending{m_parts, m_source.assignmentLines};
  bool m_hasAsserted = false;  // The device is then unusable until it is reset.
  bool m_hasFailedLaunch = false;
  bool m_isOver = false;  // A kernel hung, so the host would wait for ever.
};

}  // namespace
}  // namespace hosted

HostedRun runHosted(const Source& source, const RunOptions& options, std::optional<std::size_t> wanted,
                    const std::stop_token& stop, const Audience& audience) {
  HostedAttempt attempt = attemptHosted(source, options, wanted, stop, audience);
  if (attempt.refusal) std::rethrow_exception(attempt.refusal);
  return std::move(attempt.run);
}

Run withoutHostFindings(Run run) {
  std::erase_if(run.findings, [](const Finding& finding) { return !finding.launch && finding.line > 0; });
  return run;
}

HostedAttempt attemptHosted(const Source& source, const RunOptions& options, std::optional<std::size_t> wanted,
                            const std::stop_token& stop, const Audience& audience) try {
  if (options.backend == Backend::Gpu)
    throw Error("the launches of host code are checked on the CPU only; leave out --backend gpu", source.file);
  if (!source.settings.empty())
    throw Error("--set changes a directive's constant, and host code has none; pass it arguments after --",
                source.file);
  const auto started = std::chrono::steady_clock::now();
  Host host = frontendOf(source).makeHost(source, stop);
  const std::chrono::duration<double> building = std::chrono::steady_clock::now() - started;
  HostedAttempt attempt = hosted::LiveDevice(std::move(host), source, options, wanted, stop, audience).run();
  attempt.run.summary.compileSeconds = building.count();
  return attempt;
} catch (const std::bad_alloc&) {
  throw Error("this machine has too little memory for the host code's buffers", source.file);
}

}  // namespace gridlens
