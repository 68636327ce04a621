// Fetches the histories and forecasts of some nodes for the span that a timeline shows.
#pragma once

#include <map>

#include "gui/model/measures.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

class HistoryFeed : public QObject {
  Q_OBJECT

 public:
  HistoryFeed(Session& session, Timeline& timeline);

  void set_nodes(const QStringList& ids);
  void set_selections(std::vector<Selection> selections);
  /// While it is not active it asks for nothing.
  void set_active(bool active);
  /// Moves the timeline to all that the nodes have recorded.
  void show_all();

  /// In the order of the nodes.
  std::vector<const NodeHistory*> histories() const;
  /// Whether every node has answered for what is shown.
  bool complete() const;

 Q_SIGNALS:
  void changed();

 private:
  struct Entry {
    NodeHistory history;
    std::optional<Span> fetched;  ///< none if it must be fetched again
    bool pending = false;
    std::optional<Span> forecast_span;  ///< from when the forecast was asked for to its horizon
    bool forecast_pending = false;
  };

  void invalidate();
  void fetch_what_is_due();
  bool is_due(const Entry& entry) const;
  void receive(const QString& id, Span span, int version, Result<NodeHistory> result);
  void refresh_forecast(const QString& id, Entry& entry);
  void narrow_to_records();

  Session& session_;
  Timeline& timeline_;
  QStringList ids_;
  std::vector<Selection> selections_;
  std::map<QString, Entry> entries_;
  int version_ = 0;  ///< of the selections; a result for an older one is out of date
  bool active_ = false;
  bool seeking_start_ = false;
  QTimer pause_;  ///< debounces drags and turns of the wheel
};

}  // namespace blomers::gui
