// Measures how soon the real window, offscreen, shows the result of an edit.

#include <fmt/core.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QSlider>
#include <QTemporaryDir>
#include <QTest>
#include <algorithm>

#include "app/gui/editor/code_editor.hpp"
#include "app/gui/panels/comparison.hpp"
#include "app/gui/views/drawing/canvas.hpp"
#include "app/gui/views/result_tabs.hpp"
#include "app/gui/views/steps/steps_page.hpp"
#include "app/gui/window/appearance.hpp"
#include "app/gui/window/main_window.hpp"
#include "app/gui/window/workspace.hpp"
#include "core/base/embedded.hpp"
#include "core/platform/worker/worker.hpp"

namespace gridlens::gui {
namespace {

constexpr int kSamples = 41;
constexpr int kPatienceMs = 30'000;

std::string addOf(int n, int addend) {
  return fmt::format(R"(//@ n = {}
//@ in  float a[n] = i
//@ in  float b[n] = 2 * i
//@ out float c[n]
//@ add<<<cover(n), 256>>>(a, b, c, n)

__global__ void add(const float* a, const float* b, float* c, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i] + {};
}}
)",
                     n, addend);
}

double millisecondsOf(const std::function<void()>& work) {
  QElapsedTimer timer;
  timer.start();
  work();
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

void report(const char* name, std::vector<double> samples) {
  std::ranges::sort(samples);
  fmt::print("{:<58} {:7.1f} {:7.1f}\n", name, samples[samples.size() / 2], samples[samples.size() * 9 / 10]);
}

class Bench : public QObject {
 public:
  Bench() {
    m_window.resize(1280, 720);
    m_window.show();
    qApp->installEventFilter(this);
    connect(m_window.workspace().comparison()->tabs(), &ResultTabs::shown, this, [this] { m_isShown = true; });
  }

  void changeTuples(const char* name, ResultTabs::Tab tab) {
    open(addOf(65'536, 1), tab);
    const auto sliders = m_window.findChildren<QSlider*>();
    QSlider* slider = *std::ranges::find_if(
        sliders, [](const QSlider* each) { return each->isVisible() && each->accessibleName() == "block.x slider"; });
    std::vector<double> samples(kSamples);
    slider->setSliderDown(true);
    for (int i = 0; i < kSamples; ++i) samples[i] = untilRepainted([&] { slider->setValue(64 << i % 3); });
    slider->setSliderDown(false);
    report(name, samples);
  }

  void editSource() {
    open(addOf(1000, 1), ResultTabs::Tab::Elements);
    CodeEditor* editor = m_window.workspace().editor();
    std::vector<double> edits;
    std::vector<double> compiles;
    for (int addend = 2; addend < 2 + kSamples; ++addend) {
      settle();
      editor->findFirst(R"([0-9]+;$)", true, true, false, true);
      edits.push_back(untilRepainted([&] { editor->replace(QString("%1;").arg(addend)); }));
      settle();
      const worker::CompileRequest request{
          "add.cu", addOf(1000, -addend), {}, {"-arch=compute_90", "-std=c++20", "-lineinfo"}};
      compiles.push_back(millisecondsOf([&] {
        if (worker::Worker::shared().compile(request).ptx.empty()) throw Error("the kernel did not compile");
      }));
    }
    report("source edited to heatmap repainted, 1000 threads", edits);
    report("NVRTC alone on the same source", compiles);
  }

  /// The example is a tiled product in blocks of 256 threads.
  void step(const char* name, StepPicture picture) {
    const auto files = embeddedFiles();
    const auto example = std::ranges::find(files, "kernels/examples/06-matrix-product.cu", &EmbeddedFile::path);
    open(std::string(example->text), ResultTabs::Tab::Steps);
    StepsPage& steps = *m_window.workspace().comparison()->tabs()->steps();
    steps.setPicture(picture);
    std::vector<double> samples(10 * kSamples);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = millisecondsOf([&] {
        steps.step(i % 3 != 2);
        QCoreApplication::processEvents();
      });
    }
    report(name, samples);
  }

  bool eventFilter(QObject* watched, QEvent* event) override {
    // The loop ends only after this paint has.
    if (m_isShown && event->type() == QEvent::Paint && qobject_cast<Canvas*>(watched->parent())) m_loop.exit(0);
    return false;
  }

 private:
  void open(const std::string& text, ResultTabs::Tab tab) {
    m_window.workspace().document().openUntitled("add.cu", text);
    m_window.workspace().comparison()->tabs()->setTab(tab);
    settle();
  }

  void settle() {
    if (!QTest::qWaitFor([this] { return m_window.workspace().isSettled(); }, kPatienceMs))
      throw Error("the window did not come to rest");
    QCoreApplication::processEvents();
  }

  double untilRepainted(const std::function<void()>& edit) {
    QTimer limit;
    connect(&limit, &QTimer::timeout, this, [this] { m_loop.exit(1); });
    limit.start(kPatienceMs);
    return millisecondsOf([&] {
      m_isShown = false;
      edit();
      if (m_loop.exec() != 0) throw Error("no heatmap was repainted");
    });
  }

  MainWindow m_window;
  QEventLoop m_loop;
  bool m_isShown = false;
};

}  // namespace
}  // namespace gridlens::gui

int main(int argc, char** argv) try {
  using gridlens::gui::ResultTabs;
  const QTemporaryDir home;
  for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
    qputenv(variable, home.path().toLocal8Bit());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  gridlens::gui::restoreAppearance();

  gridlens::gui::Bench bench;
  fmt::print("{:<58} {:>7} {:>7}\n", "milliseconds, in a 1280 x 720 window", "median", "90%");
  bench.changeTuples("tuple changed to Elements repainted, 65,536 threads", ResultTabs::Tab::Elements);
  bench.changeTuples("tuple changed to Tiling repainted, 65,536 threads", ResultTabs::Tab::Tiling);
  bench.editSource();
  using gridlens::scenes::StepPicture;
  bench.step("a step to Memory repainted, 256 threads", StepPicture::Memory);
  bench.step("a step to Phases repainted, 256 threads", StepPicture::Phases);
  bench.step("a step to Lanes repainted, 256 threads", StepPicture::Lanes);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench-window: %s\n", error.what());
  return 2;
}
