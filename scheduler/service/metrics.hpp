// The scheduler's own figures, in Prometheus's text format.
#pragma once

#include <span>

#include "reports/formats/prometheus.hpp"
#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/history/history_copy.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

reports::PrometheusPage own_metrics(const nodes::NodeRegistry& registry, const queue::Queue& queue,
                                    const Planning& planning, std::size_t connections, bool journal_writable);
/// A series for each violation of each alert.
void add_alert_metrics(reports::PrometheusPage& page, std::span<const alerts::Alert* const> firing);
void add_history_metrics(reports::PrometheusPage& page, const HistoryCopy& copy);

}  // namespace blomers::service
