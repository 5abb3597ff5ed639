#include "core/languages/cuda/compiled.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <mutex>

#include "core/engine/gpu/backend.hpp"
#include "core/languages/cuda/compiler_log.hpp"
#include "core/languages/cuda/host_code.hpp"
#include "core/languages/cuda/probes.hpp"
#include "core/platform/worker/worker.hpp"

namespace gridlens::cuda {
namespace {

/// The most recently used compiles, failed ones too.
class Cache {
 public:
  std::shared_ptr<const Compiled> find(const std::string& key) {
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find(m_entries, key, &Entry::key);
    if (found == m_entries.end()) return nullptr;
    m_entries.splice(m_entries.begin(), m_entries, found);
    return found->compiled;
  }

  void add(std::string key, std::shared_ptr<const Compiled> compiled) {
    const std::scoped_lock lock(m_mutex);
    m_entries.push_front({std::move(key), std::move(compiled)});
    if (m_entries.size() > kCapacity) m_entries.pop_back();
  }

 private:
  static constexpr std::size_t kCapacity = 16;
  struct Entry {
    std::string key;
    std::shared_ptr<const Compiled> compiled;
  };
  std::mutex m_mutex;
  std::list<Entry> m_entries;
};

constexpr const char* kDefinesHeader = "command-line.h";

bool configuresHeaders(std::string_view define) {
  return std::ranges::any_of(std::array{"_", "NDEBUG", "CUDA_", "CUB_", "CCCL_", "LIBCUDACXX_", "THRUST_"},
                             [&](const char* prefix) { return define.starts_with(prefix); });
}

/// The user's own macros come after the headers that we include unasked, where an `N` or a `T` has another meaning.
std::string ownDefines(const Source& source) {
  std::string text;
  for (const std::string& define : source.defines) {
    if (configuresHeaders(define)) continue;
    const std::size_t equals = define.find('=');
    text += "#define " + define.substr(0, equals) + ' ' +
            (equals == std::string::npos ? "1" : define.substr(equals + 1)) + '\n';
  }
  return text;
}

std::vector<std::string> optionsFor(const Source& source) {
  std::vector<std::string> options{"-arch=compute_" + std::to_string(source.architecture), "-std=c++20",
                                   source.debug ? "-G" : "-lineinfo", "-device-int128", "-include=prelude.h",
                                   "-include=probes.h", "-include=notes.h",
                                   // Generic lambdas and constexpr functions need it.
                                   "-default-device"};
  for (const std::string& define : source.defines)
    if (configuresHeaders(define)) options.push_back("-D" + define);
  for (const std::string& folder : source.includeFolders) options.push_back("-I" + folder);
  return options;
}

std::string keyOf(const Source& source, const SourceFiles& sources, const std::vector<std::string>& instances) {
  std::string key = gpu::packed(source.file, optionsFor(source), source.defines, instances);
  for (const SourceFile& file : sources.files) key += gpu::packed(file.path, file.text);
  return key;
}

/// Local headers go to the compiler by their absolute paths, since two of them may be included by one spelling.
gpu::CompileRequest requestFor(const Source& source, const SourceFiles& sources, const DeviceCode& device,
                               const std::vector<std::string>& instances, const Probes* probes) {
  gpu::CompileRequest request{.options = optionsFor(source), .nameExpressions = instances};
  for (const std::string& header : device.headers) request.options.push_back("-include=" + header);
  for (std::size_t i = 0; i < sources.files.size(); ++i) {
    TextEdits edits = probes ? probes->editsOf(i) : TextEdits();
    for (const LocalInclude& include : sources.files[i].includes) {
      edits.push_back({include.name, '"' + sources.files[include.file].path + '"'});
    }
    request.headers.push_back({sources.files[i].path, applyEdits(device.texts[i], std::move(edits))});
  }
  request.file = std::move(request.headers.front().name);
  request.text = std::move(request.headers.front().text);
  request.headers.erase(request.headers.begin());
  for (const std::string& header : device.hostHeaders) request.headers.push_back({header, ""});
  request.options.push_back(std::string("-include=") + kDefinesHeader);
  request.headers.push_back({kDefinesHeader, ownDefines(source)});
  return request;
}

/// Whether a probe stands on a line that the compiler complains of.
bool blamesProbe(const gpu::CompileAnswer& answer) {
  return answer.ptx.empty() && answer.log.find("__gridlens") != std::string::npos;
}

int findUserFile(const ptx::Module& module, const std::string& path) {
  for (const auto& [number, name] : module.files) {
    if (name == path) return number;
  }
  return 0;  // All the code is in headers, so no line is the user's.
}

}  // namespace

std::shared_ptr<const Compiled> compile(const Source& source, const SourceFiles& sources, const Outline& outline,
                                        const std::vector<std::string>& instances, const std::stop_token& stop) {
  if (source.architecture == gpu::kPresentArchitecture) {
    // Finding the GPU takes about as long as a compile, so the usual one goes ahead meanwhile.
    Source usual = source;
    usual.architecture = Source{}.architecture;
    compile(usual, sources, outline, instances, stop);
    usual.architecture = gpu::presentArchitecture(usual.architecture);
    return compile(usual, sources, outline, instances, stop);
  }
  static Cache cache;
  std::string key = keyOf(source, sources, instances);
  if (auto cached = cache.find(key)) return cached;

  const DeviceCode device = blankHostCode(sources, outline, instances);
  const Probes probes(sources, outline);
  const auto ask = [&](const Probes* planted) {
    try {
      return gpu::Worker::shared().compile(requestFor(source, sources, device, instances, planted), stop);
    } catch (const Error& error) {
      throw Error(error.diagnostics().front().message, source.file);
    }
  };
  gpu::CompileAnswer answer = ask(&probes);
  if (blamesProbe(answer)) answer = ask(nullptr);

  auto compiled = std::make_shared<Compiled>();
  if (!answer.ptx.empty()) {
    ptx::Module module = ptx::parse(std::move(answer.ptx));
    probes.read(module, *compiled);
    compiled->userFile = findUserFile(module, sources.files.front().path);
    compiled->module = std::make_shared<const ptx::Module>(std::move(module));
    compiled->instances = std::move(answer.loweredNames);
  }
  compiled->instanceErrors.resize(instances.size());
  readCompilerLog(answer.log, source.file, sources, outline, *compiled);
  cache.add(std::move(key), compiled);
  return compiled;
}

}  // namespace gridlens::cuda
