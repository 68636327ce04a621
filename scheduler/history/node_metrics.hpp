// Adds every node's series to the scheduler's /metrics, on a thread of its own.
#pragma once

#include "core/worker.hpp"
#include "reports/formats/prometheus.hpp"
#include "scheduler/history/pool_use.hpp"
#include "scheduler/nodes/live_pool.hpp"

namespace blomers::service {

/// The node's label in blomers_scheduler_nodes and blomers_node_status.
std::string_view metric_status(const nodes::LiveNode& node);

void add_pool_use(reports::PrometheusPage& page, const PoolUse& use);

class NodeMetrics {
 public:
  explicit NodeMetrics(nodes::LivePool& pool) : pool_(pool) {}

  /// Sends `page` with the nodes added, as they are now.
  void send_with_nodes(reports::PrometheusPage page, const wire::Methods::SendPage& send);

 private:
  nodes::LivePool& pool_;
  Worker worker_{1, 8};
};

}  // namespace blomers::service
