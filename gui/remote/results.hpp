// The parsed results of calls to the services, and their callbacks.
#pragma once

#include <functional>
#include <optional>

#include "gui/model/gantt_layout.hpp"
#include "gui/model/tables/activity.hpp"
#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

template <class Value>
struct Result {
  std::optional<Value> value;
  QString error;  ///< why there is no value
};

template <class Value>
using Callback = std::function<void(Result<Value>)>;

/// For a call that succeeds with a result that may itself tell of a failure.
template <class Value>
Callback<Result<Value>> flatten(Callback<Value> reply) {
  return [reply = std::move(reply)](const Result<Result<Value>>& answer) {
    reply(answer.value.value_or(Result<Value>{.error = answer.error}));
  };
}

/// A node's latest reports, as rows under the titles below.
struct NodeDetail {
  std::vector<Row> hardware;
  std::vector<Row> health;
  std::vector<Row> software;
  QString software_notice;  ///< why there is none
  std::vector<Row> sensors;
  Activity activity;
  QStringList facts;  ///< such as its uptime, and who is logged in

  static QStringList hardware_titles() { return {"Part", "Name", "Description"}; }
  static QStringList health_titles() {
    return {"Subagent", "Status", "Latest", "Interval", "Samples", "Failures", "Took", "Error"};
  }
  static QStringList sensor_titles() { return {"GPU or sensor", "Temperature", "Used", "Memory used"}; }
  static QStringList software_titles() { return {"Package", "Version", "Origin"}; }
};

}  // namespace blomers::gui
