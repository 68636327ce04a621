// The scheduler's alerts, silences and rules, as rows.
#pragma once

#include <QMap>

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
  bool closed = false;  ///< it ended because it is no longer watched
  QStringList nodes;    ///< the names of those that it is about
  qint64 job = 0;       ///< if it is about one job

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

struct AlertRule {
  QString name;
  QString origin;  ///< "built-in", "settings" or "live"
  QString description;
  bool threshold = true;  ///< otherwise it can only be turned on and off
  bool enabled = true;
  bool changed = false;           ///< while the scheduler ran, which can be undone
  QMap<QString, QString> values;  ///< by the keys of a [[threshold]] table
};

struct AlertRules {
  struct Metric {
    QString name;
    QString help;
  };

  std::vector<AlertRule> rules;
  std::vector<Metric> metrics;
  QString receivers;  ///< a sentence
};

Cell severity_cell(bool critical);
/// For a row that names the subject already. The hint has the messages in full.
Cell alert_message_cell(const Alert& alert);

// A row's key is its ID, or a rule's name.
QStringList alert_titles();
std::vector<Row> alert_rows(const Alerts& alerts, double now);
QStringList silence_titles();
std::vector<Row> silence_rows(const Alerts& alerts, double now);
QStringList rule_titles();
std::vector<Row> rule_rows(const std::vector<AlertRule>& rules);

}  // namespace blomers::gui
