#include "tests/system/snmp/snmpd.hpp"

#include "core/text.hpp"

namespace blomers::test {

Snmpd::Snmpd(const std::string& settings) {
  folder_.write("snmpd.conf", "agentaddress udp:" + address() +
                                  "\nmaster agentx\nagentXSocket unix:" + agentx() +
                                  "\nrwcommunity all 127.0.0.1\ndontLogTCPWrappersConnects yes\n" + settings);
}

void Snmpd::start() {
  process_.emplace(std::vector<std::string>{"/usr/sbin/snmpd", "-f", "-Le", "-r", "-I", "-smux"},
                   surroundings());
  process_->await_log("NET-SNMP version");
}

Outcome Snmpd::ask(const std::string& tool, const std::vector<std::string>& arguments) const {
  std::vector<std::string> command = mib_options();
  command.insert(command.begin(), tool);
  command.insert(command.end(), {"-v2c", "-c", "all", "-t", "20", "-r", "0", "-OqsU", address()});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run(command, surroundings());
}

std::string Snmpd::get(const std::string& name) const {
  const Outcome outcome = ask("snmpget", {name});
  return std::string(trim(outcome.output.substr(outcome.output.find(' ') + 1))) + outcome.errors;
}

Launch Snmpd::surroundings() const {
  std::filesystem::create_directories(folder_ / "state/cert_indexes");
  return {{"MIBS=", "SNMP_PERSISTENT_DIR=" + folder_ / "state",
           "SNMPCONFPATH=" + folder_.path().string() + ":" + folder_ / "state"}};
}

std::vector<std::string> Snmpd::mib_options() {
  return {"-M", source_path("build/base-mibs") + ":" + source_path("mibs"), "-m", "BLOMERS-MIB"};
}

}  // namespace blomers::test
