// Runs tasks on other machines through OpenSSH, with the user's own keys and settings.
#pragma once

#include "dispatch/engines/ssh/node_connection.hpp"

namespace blomers::dispatch {

class SshEngine final : public Engine {
 public:
  SshEngine(wire::EventLoop& loop, Spool spool, ClaimFunction claim, SshSettings settings);
  ~SshEngine() override;

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& folder) override;

 private:
  wire::EventLoop& loop_;
  Spool spool_;
  ClaimFunction claim_;
  SshSettings settings_;
  std::string sockets_;  ///< not in the spool, since a socket's path must be short
  std::map<std::string, NodeConnection> nodes_;
};

}  // namespace blomers::dispatch
