// The window's menus and shortcuts.
#include <QMenuBar>
#include <QMessageBox>
#include <QStatusBar>

#include "core/error.hpp"
#include "core/version.hpp"
#include "gui/views/pool/node_actions.hpp"
#include "gui/views/site/alert_actions.hpp"
#include "gui/views/site/device_actions.hpp"
#include "gui/window.hpp"

namespace blomers::gui {
namespace {

constexpr int message_milliseconds = 6000;

QString menu_title(const QString& name) {
  return '&' + capitalised(name);
}

}  // namespace

void Window::add_file_menu() {
  QMenu* const menu = menuBar()->addMenu("&File");
  menu->addAction("&Connect…", QKeySequence("Ctrl+K"), this, &Window::ask_to_connect);
  QMenu* const recent = menu->addMenu("&Recent connections");
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const Address& address : preferences_.addresses()) {
      QString title =
          address.direct() ? "Agents: " + address.agents.join(", ") : "Scheduler: " + address.server;
      recent->addAction(title.replace('&', "&&"), this, [this, address] {
        try {
          open(address);
        } catch (const Error& fault) {
          problem_->show_text(to_qt(fault.what()), Tone::bad);
        }
      });
    }
    recent->setEnabled(!recent->isEmpty());
  });
  menu->addSeparator();
  menu->addAction("&Export chart…", QKeySequence("Ctrl+E"), this, [this] {
    if (Chart* chart = current_view().chart()) return chart->ask_to_export();
    statusBar()->showMessage("This view has no chart to export.", message_milliseconds);
  });
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void Window::add_view_menu() {
  QMenu* const menu = menuBar()->addMenu("&View");
  for (int number = 1; const QString& name : view_names()) {
    const QKeySequence keys(number < 10 ? QString("Ctrl+%1").arg(number) : QString());
    menu->addAction(capitalised(name), keys, this, [this, name] { show_view(name); });
    ++number;
  }
  menu->addAction("&Back", QKeySequence("Alt+Left"), this, &Window::go_back);
  menu->addSeparator();
  menu->addAction("&Find", QKeySequence::Find, this, [this] { current_view().start_search(); });
  menu->addAction("&Refresh", QKeySequence("F5"), &session_, &Session::refresh);
  const auto zoom_by = [this](double factor) {
    return [this, factor] {
      if (auto* chart = qobject_cast<TimedChart*>(current_view().chart())) chart->zoom(factor);
    };
  };
  menu->addAction("Zoom &in", this, zoom_by(0.5))
      ->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
  menu->addAction("Zoom &out", QKeySequence("Ctrl+-"), this, zoom_by(2));
  menu->addAction("Reset &zoom", QKeySequence("Ctrl+0"), this, [this] { current_view().reset_zoom(); });
  menu->addSeparator();
  QMenu* const themes = menu->addMenu("&Theme");
  for (const QString& name : theme_names()) {
    QAction* const action = themes->addAction(menu_title(name), this, [this, name] {
      set_theme(name);
      preferences_.set_theme(name);
    });
    action->setCheckable(true);
    connect(themes, &QMenu::aboutToShow, action,
            [this, action, name] { action->setChecked(name == theme_); });
  }
}

void Window::add_pool_menu() {
  QMenu* const menu = menuBar()->addMenu("&Pool");
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (Action action : {invite_action(context_), add_device_action(context_), discover_action(context_),
                          edit_rule_action(context_, {}), test_alert_action(context_)}) {
      if (session_.access().address.direct())
        action.refusal = "That needs a scheduler. File > Connect opens one.";
      context_.add_to(*menu, action);
    }
  });
}

void Window::add_help_menu() {
  QMenu* const menu = menuBar()->addMenu("&Help");
  menu->addAction("&Using the charts", QKeySequence("F1"), this, [this] {
    QMessageBox::information(
        this, "Using the charts",
        "The wheel zooms, and a drag or Shift with Left or Right pans. Where the Gantt chart scrolls, zoom "
        "with Ctrl and the wheel. A right click offers what can be done.\n\n"
        "The arrow keys move among the nodes of the heat map, among the tasks of the Gantt chart, and the "
        "cursor along a graph.\n\n"
        "In a graph the line is the mean, and the band runs from minimum to maximum. ▲ marks a device that "
        "appeared or a threshold exceeded, and ▼ the reverse. A click, or Return, shows what ran at that "
        "time.\n\n"
        "In the Gantt chart a block is a run of like tasks, as high as the cores that they hold. "
        "▸ marks those that run, ✓ those that are done and ✕ those that failed. What is hatched ends "
        "after its deadline, and an arrow leads to a task from one that it waits for.");
  });
  menu->addAction("&About Blomers", this, [this] {
    QMessageBox::about(this, "About Blomers",
                       "Blomers " + to_qt(product_version()) +
                           "\n\nMeasures what a pool of machines has free, and plans work onto it.");
  });
}

}  // namespace blomers::gui
