// A private snmpd on loopback, and Net-SNMP's own tools aimed at it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::test {

/// The community "all" reads and writes everything. It keeps its port and state across restarts.
class Snmpd {
 public:
  /// `settings` are added to snmpd.conf. It is not started yet.
  explicit Snmpd(const std::string& settings = "");

  /// Returns once it listens.
  void start();
  void stop() { process_.reset(); }
  Process& process() { return *process_; }

  int port() const { return port_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::string agentx() const { return folder_ / "agentx"; }

  /// Runs snmpget, snmpwalk, snmpbulkwalk or snmpset, with BLOMERS-MIB loaded. It prints "name value" lines.
  Outcome ask(const std::string& tool, const std::vector<std::string>& arguments) const;
  /// The value of one instance, or the tool's complaint.
  std::string get(const std::string& name) const;

  /// Keeps a Net-SNMP program away from the machine's settings and state.
  Launch surroundings() const;
  /// The options that load BLOMERS-MIB.
  static std::vector<std::string> mib_options();

 private:
  ScratchFolder folder_;
  int port_ = free_port(Transport::udp);
  std::optional<Process> process_;
};

}  // namespace blomers::test
