// Calls about the past: of a node's series and processes, and of the pool's use.
#pragma once

#include "gui/model/measures.hpp"
#include "gui/model/pool_use.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

/// Gives the series that the selections need, the names of all, and the events.
void fetch_history(Session& session, const QString& node, std::vector<Selection> selections, Span span,
                   int points, Callback<NodeHistory> reply);
void fetch_forecast(Session& session, const QString& node, const QStringList& series, Seconds horizon,
                    Callback<std::vector<SeriesHistory>> reply);
/// The leading processes at the busiest time of `period`.
void fetch_past_activity(Session& session, const QString& node, Span period, Callback<Activity> reply);
void fetch_pool_use(Session& session, Span span, Callback<PoolUse> reply);

}  // namespace blomers::gui
