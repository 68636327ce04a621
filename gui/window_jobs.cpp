// The window's views of jobs, and its Job menu.
#include <QMenuBar>

#include "gui/window.hpp"

namespace blomers::gui {

void Window::add_job_views() {
  add_view("schedule", "Schedule", schedule_);
  connect(&context_, &ViewContext::job_wanted, this, [this] { show_view("schedule"); });
  connect(&context_, &ViewContext::jobs_wanted, this, [this] { show_view("schedule"); });
}

void Window::add_job_menu() {
  QMenu* const menu = menuBar()->addMenu("&Job");
  const auto add = [&](const QString& title, const QString& keys,
                       const std::function<void(ScheduleView*)>& act) {
    menu->addAction(title, QKeySequence(keys), this, [this, act] {
      if (session_.access().address.empty()) return ask_to_connect();
      show_view("schedule");
      act(schedule_);
    });
  };
  add("&Open job file…", "Ctrl+O", &ScheduleView::ask_for_job_file);
  add("&Submit the preview", "Ctrl+Return", &ScheduleView::submit);
  add("&Discard the preview", "Ctrl+W", &ScheduleView::discard_preview);
  menu->addSeparator();
  const auto change = [](const char* verb) {
    return [verb](ScheduleView* view) { view->change_selected_job(verb); };
  };
  add("&Hold the selected job", "Ctrl+H", change("hold"));
  add("Re&lease it", "Ctrl+Shift+H", change("release"));
  add("&Retry its failed tasks", "Ctrl+R", change("retry"));
  add("&Cancel it…", "Ctrl+Shift+Del", change("cancel"));
}

}  // namespace blomers::gui
