#include "dispatch/engines/ssh/ssh_engine.hpp"

#include <cstdlib>

#include "core/error.hpp"

namespace blomers::dispatch {

SshEngine::SshEngine(wire::EventLoop& loop, Spool spool, std::string config, Seconds lost_after)
    : loop_(loop), spool_(std::move(spool)), config_(std::move(config)), lost_after_(lost_after) {}

SshEngine::~SshEngine() {
  std::error_code ignored;
  if (!sockets_.empty()) std::filesystem::remove_all(sockets_, ignored);
}

void SshEngine::start(const Order& order, Listener listener) {
  const std::string& node = order.nodes.front();
  spool_.prepare(order);
  if (sockets_.empty()) {
    std::string folder = "/tmp/blomers-ssh-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) throw_errno("cannot make a folder for ssh's sockets");
    sockets_ = folder;
  }
  const Route route{node, config_, sockets_ + '/' + std::to_string(nodes_.size())};
  nodes_.try_emplace(node, loop_, route, spool_, lost_after_).first->second.start(order, std::move(listener));
}

void SshEngine::stop(const Order& order) {
  if (const auto host = nodes_.find(order.nodes.front()); host != nodes_.end()) host->second.stop(order);
}

void SshEngine::release(const std::string& folder) {
  for (auto& [node, host] : nodes_) host.release(folder);
}

}  // namespace blomers::dispatch
