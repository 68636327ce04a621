#include "gui/views/site/usage_view.hpp"

#include "gui/charts/colours.hpp"
#include "gui/requests/usage_requests.hpp"
#include "gui/views/form_dialog.hpp"

namespace blomers::gui {

UsageView::UsageView(ViewContext& context)
    : View(context),
      report_(
          session(), *this, [this](const auto& reply) { fetch(reply); }, [this] { show_report(); },
          Seconds{10}) {
  for (const auto& [title, days] : {std::pair("Last day", 1),
                                    {"Last week", 7},
                                    {"Last 30 days", 30},
                                    {"Last 6 months", 182},
                                    {"Last year", 365}})
    length_->addItem(title, days * 86400);
  length_->addItem("From and to…");
  length_->setPlaceholderText("Custom");
  length_->setCurrentIndex(2);
  for (const UsageMeasure& measure : usage_measures) measure_->addItem(measure.title);
  each_period_->setObjectName("each period");
  table_->stretch_column(0,
                         columns_titled(usage_titles(), {"Memory asked", "Failed", "Peak memory", "Runs"}));
  QSplitter* const splitter = make_splitter("usage splitter", Qt::Vertical, {{chart_, 55}, {table_, 45}});
  QWidget* const body = make_column({splitter}, splitter);
  body->setObjectName("usage page");
  notice_ = new Notice(body);
  set_content(make_column(
      {make_row({length_, grouping_, measure_, each_period_}, each_period_), scope_, body}, body));

  connect(length_, &QComboBox::activated, this, &UsageView::choose_span);
  connect(grouping_, &QComboBox::activated, &report_, &Poller<UsageReport>::restart);
  connect(measure_, &QComboBox::activated, this, &UsageView::show_report);
  connect(each_period_, &QCheckBox::toggled, this, &UsageView::show_report);
  connect(&session(), &Session::access_changed, this, &UsageView::show_report);
  connect(table_, &Table::opened, this, [this](const QString& key) { open(key.section('\n', 0, 0)); });
  connect(table_, &Table::menu_wanted, this,
          [this](QMenu* menu, const QString& key) { add_menu(*menu, key.section('\n', 0, 0)); });
  connect(chart_, &Chart::menu_wanted, this,
          [this](QMenu* menu, QPoint point) { add_menu(*menu, chart_->name_at(point)); });
}

void UsageView::fetch(const Callback<UsageReport>& reply) {
  if (const double length = length_->currentData().toDouble(); length > 0)
    span_ = {session().now() - length, session().now()};
  fetch_usage(session(), by_node() ? "node" : "user", span_, reply);
}

void UsageView::choose_span() {
  if (length_->currentData().isValid()) return report_.restart();
  length_->setCurrentIndex(-1);
  ask_for_span(this, span_, [this](Span span) {
    span_ = span;
    report_.restart();
  });
}

void UsageView::show_report() {
  constexpr int period_column = 1;
  const UsageReport report = report_.value().value_or(UsageReport());
  const QString missing = why_no_list("the usage", report_.value().has_value(), report_.error());
  notice_->show_text(missing.isEmpty() && report.totals.empty() ? "No task ran in this period." : missing);
  scope_->show_text(
      report.only_user.isEmpty() ? "" : "This is your own use. An administrator sees everyone's.",
      Tone::plain);
  rows_.replace(usage_rows(each_period_->isChecked() ? report.by_period : report.totals));
  table_->show_column(period_column, each_period_->isChecked());
  chart_->set_bars(
      usage_bars(report, usage_measures.at(measure_->currentIndex()), span_, series_colour_count));
}

void UsageView::open(const QString& name) {
  by_node() ? context().show_node(name) : context().show_jobs(name);
}

void UsageView::add_menu(QMenu& menu, const QString& name) {
  if (name.isEmpty()) return;
  if (by_node()) return context().extend_node_menu(menu, name);
  menu.addAction("Show this user's &jobs", this, [this, name] { open(name); });
}

}  // namespace blomers::gui
