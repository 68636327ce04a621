// The Graphs view: how some nodes were used, over any span of their history.
#pragma once

#include <QCheckBox>
#include <QListWidget>

#include "gui/requests/history_feed.hpp"
#include "gui/views/pool/graph_panel.hpp"
#include "gui/views/pool/process_panel.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class GraphsView : public View {
  Q_OBJECT

 public:
  static constexpr int most_nodes = 24;

  explicit GraphsView(ViewContext& context);

  /// By ID or name, as soon as the pool has them.
  void show_nodes(const QStringList& nodes);
  /// The latest `length` seconds.
  void show_latest(double length);

  void show_forecast(bool shown) { forecast_->setChecked(shown); }
  Span shown() const { return timeline_.span(); }

  bool ready() const override;
  void reset_zoom() override;

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QWidget* make_panels();
  void choose_span();
  void update_nodes();
  void toggle_node(QListWidgetItem* changed);
  void fit_list();
  void filter_list();
  void request_measures();
  void show_histories();
  void show_faults();
  void show_span();

  Timeline timeline_;
  HistoryFeed feed_{session(), timeline_};
  std::vector<GraphPanel*> panels_;
  QStringList wanted_;                               ///< nodes to show once they are known
  QStringList shown_;                                ///< IDs, in the order of their colours
  std::vector<std::pair<QString, QString>> listed_;  ///< the ID and text of each line of the list
  QTimer redraw_;                                    ///< batches the results of several nodes

  QLineEdit* search_ = make_field("graphed node search", "Find a node");
  QListWidget* list_ = new QListWidget;
  QComboBox* length_ = make_combo("span");
  QCheckBox* live_ = new QCheckBox("&Live");
  QCheckBox* forecast_ = new QCheckBox("F&orecast");
  QCheckBox* interval_ = new QCheckBox("Polling &interval");
  ElidedLabel* span_ = new ElidedLabel("shown span");
  ProcessPanel* processes_ = new ProcessPanel(context(), "past processes", "&Close");
  Banner* faults_ = new Banner("history fault");
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
