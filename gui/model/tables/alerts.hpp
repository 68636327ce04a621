// The scheduler's alerts and silences, as rows.
#pragma once

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

struct Alert {
  qint64 id = 0;
  QString rule;
  QString subject;  ///< a node, a job or a site
  bool critical = false;
  bool silenced = false;
  QStringList messages;  ///< its own, then those grouped under it
  std::optional<double> since;
  std::optional<double> ended;

  bool needs_attention() const { return !ended && !silenced; }
};

struct Silence {
  qint64 id = 0;
  QString subject;  ///< "*" for all
  QString rule;     ///< likewise
  std::optional<double> until;
  QString user;
  QString reason;
};

struct Alerts {
  std::vector<Alert> alerts;
  std::vector<Silence> silences;
};

// A row's key is its ID.
QStringList alert_titles();
std::vector<Row> alert_rows(const Alerts& alerts, double now);
QStringList silence_titles();
std::vector<Row> silence_rows(const Alerts& alerts, double now);

}  // namespace blomers::gui
