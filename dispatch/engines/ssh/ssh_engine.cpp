#include "dispatch/engines/ssh/ssh_engine.hpp"

#include <cstdlib>

#include "core/error.hpp"

namespace blomers::dispatch {

SshEngine::SshEngine(wire::EventLoop& loop, Spool spool, ClaimFunction claim, SshSettings settings)
    : loop_(loop), spool_(std::move(spool)), claim_(std::move(claim)), settings_(std::move(settings)) {}

SshEngine::~SshEngine() {
  std::error_code ignored;
  if (!sockets_.empty()) std::filesystem::remove_all(sockets_, ignored);
}

void SshEngine::start(const Order& order, Listener listener) {
  const std::string& node = order.nodes.front();
  try {
    spool_.prepare(order.folder);  // by which "blomers logs" knows that any output is on this machine
  } catch (const SpoolFull&) {     // NOLINT(bugprone-empty-catch)
    // It runs in the node's spool, where its output can stay.
  }
  if (sockets_.empty()) {
    std::string folder = "/tmp/blomers-ssh-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) throw_errno("cannot make a folder for ssh's sockets");
    sockets_ = folder;
  }
  const Route route{node, settings_.config, sockets_ + '/' + std::to_string(nodes_.size())};
  nodes_.try_emplace(node, loop_, route, spool_, claim_, settings_)
      .first->second.start(order, std::move(listener));
}

void SshEngine::stop(const Order& order) {
  if (const auto connection = nodes_.find(order.nodes.front()); connection != nodes_.end())
    connection->second.stop(order);
}

void SshEngine::release(const std::string& folder) {
  for (auto& [node, connection] : nodes_) connection.release(folder);
}

}  // namespace blomers::dispatch
