// Measures the desktop program against a large pool: its first picture, its redraws and its memory.
// Usage: bench-gui [FOLDER]   With a folder, it also saves a picture of each view there.
#include <fmt/core.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QLoggingCategory>
#include <algorithm>
#include <ctime>

#include "bench/gui/large_pool.hpp"
#include "gui/style.hpp"
#include "gui/window.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::bench {
namespace {

constexpr double year = 365 * 86400.0;

double median_of(int runs, const std::function<double()>& measure) {
  std::vector<double> values(runs);
  std::ranges::generate(values, measure);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Of the window's thread, so that waiting for an answer does not count.
double busy_milliseconds(const std::function<void()>& work) {
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  };
  const double before = used();
  work();
  return used() - before;
}

double private_megabytes() {
  QFile file("/proc/self/smaps_rollup");
  if (!file.open(QIODevice::ReadOnly)) throw Error("cannot read /proc/self/smaps_rollup");
  const QString text = file.readAll();
  return text.section("Private_Dirty:", 1).section("kB", 0, 0).toDouble() * 1024 / 1e6;
}

/// From starting the program to its exit, with the pool's nodes drawn and saved as a PNG.
double first_picture_milliseconds(const std::string& server) {
  const test::ScratchFolder folder;
  QElapsedTimer timer;
  timer.start();
  const test::Outcome outcome = test::run(
      {test::program_path("blomers-gui"), "--server", server, "--screenshot", folder / "first.png"});
  if (outcome.status != 0) throw Error(outcome.errors);
  return static_cast<double>(timer.elapsed());
}

void process_events_until(const std::function<bool()>& done) {
  while (!done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
}

/// Fetches all that the current view shows again, and draws it.
void refresh(gui::Window& window, const QString& view) {
  if (view == "graphs") {
    window.graphs().show_latest(year * (window.graphs().shown().length() > year ? 1 : 1.01));
    return process_events_until([&] { return window.ready(); });
  }
  bool arrived = false;
  const QObject listener;
  QObject::connect(&window.session(),
                   view == "schedule" ? &gui::Session::plan_changed : &gui::Session::nodes_changed, &listener,
                   [&] { arrived = true; });
  window.session().refresh();
  process_events_until([&] { return arrived && window.ready(); });
}

void measure_window(const std::string& server, const QString& pictures) {
  const std::vector<std::pair<QString, const char*>> views{{"overview", "overview of 1,000 nodes"},
                                                           {"pool", "1,000 nodes"},
                                                           {"graphs", "20 series over a year"},
                                                           {"schedule", "10,000 tasks"}};
  gui::Preferences preferences;
  gui::Window window(preferences, system_clock(), Seconds{3600});
  window.open({gui::to_qt(server)});
  window.show_nodes({"n0", "n1", "n2", "n3", "n4"});  // in each of four charts
  window.graphs().show_latest(year);
  window.show();
  for (const auto& [view, title] : views) {
    window.show_view(view);
    process_events_until([&] { return window.ready(); });
    // Unlike repaint(), grab() paints every widget, the opaque ones included.
    const double redraw = median_of(21, [&] { return busy_milliseconds([&] { window.grab(); }); });
    const double refreshed =
        median_of(21, [&, name = view] { return busy_milliseconds([&] { refresh(window, name); }); });
    fmt::print("{:<24}redraw {:5.1f} ms (target 50); with all values new {:5.1f} ms\n", title, redraw,
               refreshed);
    if (!pictures.isEmpty()) window.grab().save(pictures + '/' + view + ".png");
  }
  for (int refreshes = 0; refreshes < 240;) {
    for (const auto& [view, title] : views) {
      window.show_view(view);
      for (int n = 0; n < 20; ++n, ++refreshes) refresh(window, view);
    }
    fmt::print("private memory after {:3} more refreshes: {:.1f} MB\n", refreshes, private_megabytes());
  }
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  using namespace blomers;
  const std::string argument = argc > 1 ? argv[1] : "";
  if (argument == "--serve") {
    bench::serve_large_pool();
    return 0;
  }
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("BLOMERS_TOKEN");
  test::Process pool({std::filesystem::read_symlink("/proc/self/exe"), "--serve"});
  const std::string server = pool.await_log("listening on ");
  fmt::print("first picture of 1,000 nodes: {:.0f} ms (target 1000)\n",
             bench::median_of(5, [&] { return bench::first_picture_milliseconds(server); }));
  const QApplication application(argc, argv);
  QApplication::setStyle(new gui::Style);
  QLoggingCategory::setFilterRules("default.warning=false");
  bench::measure_window(server, gui::to_qt(argument));
}
