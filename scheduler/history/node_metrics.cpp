#include "scheduler/history/node_metrics.hpp"

#include <fmt/core.h>

#include "reports/flat/flat_report.hpp"

namespace blomers::service {
namespace {

/// What the thread needs of a node. Reports never change, so they are shared.
struct ScrapedNode {
  reports::NodeIdentity identity;
  std::string_view status;
  bool is_down = false;
  reports::PerResource<std::shared_ptr<const reports::FlatReport>> latest;
  reports::PerResource<bool> heard;
};

ScrapedNode scraped(const nodes::LiveNode& node, nodes::LivePool& pool) {
  const model::NodeEntry* entry = pool.entry_for(node.name);
  ScrapedNode made{{node.id, node.name, entry != nullptr ? entry->site.value_or(node.site) : node.site},
                   metric_status(node),
                   node.is_down};
  for (const reports::Resource resource : reports::all_resources) {
    if (node.is_served(resource)) made.latest[resource] = node.reports[resource];
    made.heard[resource] = node.links[resource] == nodes::Link::up;
  }
  return made;
}

void add_scraped(reports::PrometheusPage& page, const ScrapedNode& node) {
  const std::string label = reports::prometheus_label("node", node.identity.name);
  page.add("blomers_node_up", "Whether the node is heard, or else is down", node.is_down ? 0 : 1, label);
  page.add("blomers_node_status", "The node's status, as a label", 1,
           label + ',' + reports::prometheus_label("status", node.status));
  page.add(node.identity, node.latest, node.heard);
}

}  // namespace

std::string_view metric_status(const nodes::LiveNode& node) {
  const bool is_drained = node.in_drain || node.unavailable == "drained";
  if (!is_drained && node.unavailable == "stale") return "stale";
  if (node.is_monitored()) return "monitored";
  if (is_drained) return "drained";
  if (node.unavailable == "unmeasured") return "unmeasured";
  return node.pause() ? "paused" : "ok";
}

void add_pool_use(reports::PrometheusPage& page, const PoolUse& use) {
  const auto add = [&](const std::string& name, std::string_view what, const UseShares& shares) {
    for (std::size_t part = 0; part < UseShares::names.size(); ++part) {
      page.add("blomers_pool_" + name, fmt::format("The pool's {}, by their use", what),
               shares.parts().at(part), reports::prometheus_label("use", UseShares::names.at(part)));
    }
  };
  add("cores", "cores", use.cores);
  add("memory_bytes", "bytes of memory", use.memory);
  add("disk_bytes", "bytes of disk", use.disk);
  add("gpus", "GPUs", use.gpus);
}

void NodeMetrics::send_with_nodes(reports::PrometheusPage page, const wire::Methods::SendPage& send) {
  const std::vector<const nodes::LiveNode*> live = pool_.registry().nodes();
  std::vector<ScrapedNode> nodes;
  nodes.reserve(live.size());
  for (const nodes::LiveNode* node : live) nodes.push_back(scraped(*node, pool_));
  const bool queued =
      worker_.submit([whole = std::move(page), all = std::move(nodes), send](const std::stop_token&) mutable {
        for (const ScrapedNode& node : all) add_scraped(whole, node);
        send({200, std::string(reports::PrometheusPage::content_type), whole.take_text()});
      });
  if (!queued) send({.status = 503, .body = "too many requests are waiting for this page\n"});
}

}  // namespace blomers::service
