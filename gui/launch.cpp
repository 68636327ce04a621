#include "gui/launch.hpp"

#include <QApplication>
#include <QBuffer>
#include <QDeadlineTimer>
#include <QFileInfo>
#include <QLoggingCategory>
#include <QStandardPaths>

#include "core/file.hpp"
#include "core/text.hpp"
#include "gui/owner_tray.hpp"
#include "gui/style.hpp"
#include "gui/window.hpp"
#include "wire/access/profile.hpp"

namespace blomers::gui {
namespace {

QString one_of(const QStringList& names, const std::string& text, const std::string& option) {
  QString name = to_qt(text).toLower();
  if (names.contains(name)) return name;
  throw InputError(option + ": " + in_quotes(text) + " is not one of " + names.join(", ").toStdString());
}

QSize parse_size(const std::string& text) {
  const QStringList sides = to_qt(text).toLower().split('x');
  const QSize size(sides.value(0).toInt(), sides.value(1).toInt());
  if (sides.size() == 2 && !size.isEmpty() && size.boundedTo({8192, 8192}) == size) return size;
  throw InputError("--size: " + in_quotes(text) + " is not a size such as 1200x800, of at most 8192 a side");
}

/// The address given; else the one used last; else the scheduler that the command line would use.
Address first_address(const Options& options, const Preferences& preferences) {
  Address given{to_qt(options.server), to_qt_list(options.agents)};
  if (given.direct() && !given.server.isEmpty()) throw InputError("give --server or --agent, not both");
  if (!given.empty()) return given;
  std::vector<Address> remembered = preferences.addresses();
  // Skip the socket of a trial pool that has ended: its folder is gone, unlike a stopped scheduler's.
  std::erase_if(remembered, [](const Address& address) {
    return address.server.startsWith('/') && !QFileInfo::exists(QFileInfo(address.server).path());
  });
  if (!remembered.empty() && qEnvironmentVariableIsEmpty("BLOMERS_SERVER")) return remembered.front();
  const std::optional<wire::Endpoint> configured = wire::configured_scheduler();
  return configured ? Address{to_qt(configured->to_string())} : Address{};
}

/// Qt aborts if it finds no display. A screenshot needs none.
void choose_platform(const Options& options) {
  for (const char* variable : {"QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"}) {
    if (!qEnvironmentVariableIsEmpty(variable)) return;
  }
  if (options.screenshot.empty())
    throw Error("there is no display: start it from a desktop, or use --screenshot");
  qputenv("QT_QPA_PLATFORM", "offscreen");
}

void arrange(Window& window, const Options& options) {
  if (!options.theme.empty()) window.set_theme(one_of(Window::theme_names(), options.theme, "--theme"));
  if (!options.size.empty()) window.resize(parse_size(options.size));
  window.graphs().show_forecast(options.forecast);
  if (!options.span.empty()) window.graphs().show_latest(parse_duration(options.span).count());
  if (!options.nodes.empty()) window.show_nodes(to_qt_list(options.nodes));
  if (!options.job.empty()) window.show_job(to_qt(options.job));
  if (!options.job_file.empty()) {
    window.show_view("schedule");
    window.schedule().open_job_file(QFile::decodeName(options.job_file.c_str()));
  }
  if (!options.view.empty()) window.show_view(one_of(Window::view_names(), options.view, "--view"));
}

void save_screenshot(Window& window, const std::string& file) {
  using namespace std::chrono_literals;
  const QDeadlineTimer for_connection(5s);
  const QDeadlineTimer for_data(60s);
  const Access& access = window.session().access();
  QTimer wake;
  wake.start(20ms);
  while (!window.ready()) {
    if (for_connection.hasExpired() && access.settled() && !access.online())
      throw Error(("cannot reach the " + access.address.title() + ": " + access.connections.front().cause)
                      .toStdString());
    if (for_data.hasExpired() || (for_connection.hasExpired() && !window.session().fault().isEmpty()))
      throw Error(("the " + access.address.title() + " sent nothing to show. " + window.session().fault())
                      .toStdString());
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  QApplication::processEvents();
  QBuffer picture;
  window.grab().save(&picture, "PNG");
  replace_file(file, picture.data().toStdString());
}

ExitStatus run_tray(const Options& options) {
  OwnerTray tray(system_clock(), options.agents.empty() ? QString() : to_qt(options.agents.front()));
  tray.start();
  return QApplication::exec() == 0 ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

ExitStatus launch(const Options& options) {
  if (options.tray && (!options.server.empty() || options.agents.size() > 1 || !options.screenshot.empty()))
    throw InputError(
        "--tray is for this machine alone: it takes one --agent, and no --server or --screenshot");
  choose_platform(options);
  // A screenshot has no window manager, and Qt would warn of each hint that it cannot give one.
  if (!options.screenshot.empty()) QLoggingCategory::setFilterRules("default.warning=false");
  std::string program = "blomers-gui";
  std::array<char*, 2> arguments{program.data(), nullptr};
  int count = 1;
  const QApplication application(count, arguments.data());
  QApplication::setDesktopFileName("blomers-gui");
  QApplication::setWindowIcon(QIcon(":/blomers-gui.svg"));
  QApplication::setStyle(new Style);

  if (options.tray) return run_tray(options);

  // A screenshot neither depends on what the user's window remembers nor changes it.
  const QString folder = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation);
  Preferences preferences(options.screenshot.empty() ? folder + "/blomers/gui.ini" : QString());
  Window window(preferences, system_clock());
  if (Address address = first_address(options, preferences); !address.empty()) {
    if (!options.token_file.empty())
      address.token = to_qt(read_text_file(options.token_file, kibibytes(4))).trimmed();
    window.open(address);
  } else {
    window.look_for(usual_addresses());
  }
  arrange(window, options);
  window.show();
  if (options.screenshot.empty()) return QApplication::exec() == 0 ? ExitStatus::done : ExitStatus::failed;
  save_screenshot(window, options.screenshot);
  return ExitStatus::done;
}

}  // namespace blomers::gui
