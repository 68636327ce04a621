// The JSON text of the agent's results and notifications.
#pragma once

#include <span>
#include <string>

#include "db/history/history.hpp"
#include "subagents/service/node.hpp"
#include "subagents/service/settings/configuration.hpp"

namespace blomers::agent {

/// No resources means all that the node has.
using ResourceChoice = std::span<const reports::Resource>;

std::string nodes_reply(const Nodes& nodes, std::string_view owner_state = {});
std::string snapshot_reply(const Node& node, ResourceChoice resources,
                           const std::optional<history::StoreHealth>& store,
                           std::string_view agentx_error = {});
std::string statistics_reply(const Node& node, ResourceChoice resources, bool as_xml);
std::string settings_reply(const Configuration& configuration);

std::string report_notice(const reports::NodeIdentity& node, const reports::Report& report);
std::string heartbeat_notice();

}  // namespace blomers::agent
