// Finds this machine's agent, on the Unix socket where the kernel tells it who is calling.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "wire/client.hpp"

namespace blomers::wire {

/// This user's own agent, the system's, and then the usual port.
std::vector<Endpoint> usual_agent_endpoints();

/// The one that knows this machine's tasks. `address` (a socket, or HOST:PORT on loopback) or `state_folder`
/// may name it. Otherwise it is this user's own, the system's, or the one on the usual port. Throws an Error.
std::unique_ptr<Client> connect_to_local_agent(const std::string& address,
                                               const std::filesystem::path& state_folder);

}  // namespace blomers::wire
