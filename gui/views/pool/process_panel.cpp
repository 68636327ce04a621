#include "gui/views/pool/process_panel.hpp"

#include "gui/requests/history_requests.hpp"

namespace blomers::gui {

ProcessPanel::ProcessPanel(ViewContext& context, const QString& name, const QString& back)
    : context_(context),
      users_(new ElidedLabel(name + " users")),
      back_(make_button(back)),
      table_(new Table(name, rows_)) {
  heading_->setObjectName(name + " heading");
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  table_->stretch_column(0);
  back_->hide();
  auto* const layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(make_row({heading_, back_}, heading_));
  layout->addWidget(table_, 1);
  layout->addWidget(users_);

  connect(back_, &QPushButton::clicked, this, &ProcessPanel::leave_past);
  connect(&context.session(), &Session::opened, this, &ProcessPanel::leave_past);
  connect(table_, &Table::opened, this, &ProcessPanel::open_row);
  connect(table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    const reports::Consumer& item = shown().processes.items.at(key.toInt());
    const QString search = to_qt(item.is_job() ? item.name : item.user);
    menu->addAction(item.is_job() ? "Find the &job" : "Find this user's &jobs", this,
                    [this, search] { context_.show_jobs(search); });
  });
}

void ProcessPanel::set_present(Activity activity) {
  present_ = std::move(activity);
  show_activity();
}

void ProcessPanel::show_past(const QString& node, Span period) {
  node_ = node;
  period_ = period;
  past_ = {.notice = "Fetching what ran then…"};
  show_activity();
  Q_EMIT time_changed(period.from + period.length() / 2);
  fetch_past_activity(
      context_.session(), node, period, [this, request = ++requests_](const Result<Activity>& result) {
        if (request != requests_) return;
        past_ = result.value.value_or(Activity{.notice = "Cannot tell what ran then: " + result.error});
        show_activity();
      });
}

void ProcessPanel::leave_past() {
  ++requests_;
  period_.reset();
  show_activity();
  Q_EMIT time_changed(std::nullopt);
}

const Activity& ProcessPanel::shown() const {
  return period_ ? past_ : present_;
}

void ProcessPanel::show_activity() {
  const Activity& activity = shown();
  const double now = context_.session().now();
  const Node* const node = context_.session().find_node(node_);
  QString heading = "Processes";
  if (period_) {
    heading = QString("What ran on %1 at %2")
                  .arg(node != nullptr ? node->name : node_, format_time(period_->from, now));
  } else if (activity.time) {
    heading += " at " + format_time(*activity.time, now);
  }
  heading_->setText(heading);
  back_->setVisible(period_.has_value());
  rows_.replace(process_rows(activity.processes));
  table_->show_notice(activity.time && rows_.rowCount() == 0 ? "No process was busy." : activity.notice);
  const QString users = summarise_users(activity.processes);
  users_->show_text(users.isEmpty() ? users : "By user: " + users);
}

void ProcessPanel::open_row(const QString& key) {
  if (key.isEmpty()) return;
  if (const reports::Consumer& item = shown().processes.items.at(key.toInt()); item.is_job())
    context_.show_jobs(to_qt(item.name));
}

}  // namespace blomers::gui
