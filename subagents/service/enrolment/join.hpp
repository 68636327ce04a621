// blomers-agent --join: enrols this node, and hands the result to the agents that are running.
#pragma once

#include <string>

#include "core/error.hpp"
#include "subagents/service/settings/configuration.hpp"

namespace blomers::agent {

/// An `invitation` of "-" is read from standard input. Root becomes the state folder's owner for good.
ExitStatus join(Invocation invocation, const wire::Endpoint& scheduler, std::string invitation, bool json);

}  // namespace blomers::agent
