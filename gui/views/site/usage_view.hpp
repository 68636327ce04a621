// The Usage view: what each user's tasks, or the tasks on each node, have used in each period.
#pragma once

#include <QCheckBox>

#include "gui/charts/bar_chart.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class UsageView : public View {
 public:
  explicit UsageView(ViewContext& context);

  bool ready() const override { return report_.answered(); }

 private:
  bool by_node() const { return grouping_->currentIndex() == 1; }
  void fetch(const Callback<UsageReport>& reply);
  void choose_span();
  void show_report();
  void open(const QString& name);
  void add_menu(QMenu& menu, const QString& name);

  Poller<UsageReport> report_;
  Span span_;
  TableModel rows_{usage_titles()};

  QComboBox* length_ = make_combo("usage span");
  QComboBox* grouping_ = make_combo("usage grouping", {"By user", "By node"});
  QComboBox* measure_ = make_combo("usage measure");
  QCheckBox* each_period_ = new QCheckBox("&List each period");
  Banner* scope_ = new Banner("usage scope");
  BarChart* chart_ = new BarChart("usage chart");
  Table* table_ = new Table("usage", rows_);
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
