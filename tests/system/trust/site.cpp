#include "tests/system/trust/site.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace blomers::test {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words join_command(const std::string& printed) {
  const std::vector<std::string_view> pieces = split(printed);
  Words words(pieces.begin(), pieces.end());
  words.at(0) = program_path(words.at(0));
  return words;
}

Words invite_node(const RunningScheduler& scheduler, const Words& options) {
  return join_command(scheduler.blomers(Words{"invite"} + options).output);
}

Machine::Machine(const std::string& name, const Words& flags)
    : FakeMachine(4, gibibytes(16)),
      RunningService("blomers-agent",
                     Words{"--name", name, "--root", root(), "--interval", "0.5s", "--dedicated"} + flags) {
  set_system_id(name);
}

Outcome Machine::join(const Words& command) const {
  return run(command + Words{"--state-dir", state_dir()});
}

void Machine::become_clone_of(const Machine& original) {
  kill();
  for (const char* name : {"/node-id", "/membership.json"}) {
    if (std::filesystem::exists(original.state_dir() + name))
      replace_file(state_dir() + name, read_file(original.state_dir() + name, mebibytes(1)));
  }
  start();
}

void Machine::set_system_id(const std::string& id) const {
  std::filesystem::create_directories(root() + "/etc");
  replace_file(root() + "/etc/machine-id", id + '\n');
}

bool Machine::state_becomes(const std::string& state) const {
  return eventually([&] { return call("pool.status")["state"] == state; });
}

Json waiting_job(const std::string& name) {
  const Json task{{"name", "t"}, {"estimate", "1h"}};
  return {{"key", name},
          {"jobs", Json::array({{{"name", name}, {"start", "+1h"}, {"tasks", Json::array({task})}}})}};
}

Words job_names(wire::Client& scheduler) {
  Words names;
  const Json listed = scheduler.call("jobs.list", {{"finished", 100'000}}, patience);
  for (const Json& job : listed.at("jobs")) names.push_back(job.at("name"));
  std::ranges::sort(names);
  return names;
}

std::string refusal_of(wire::Client& client, std::string_view method, const Json& params) {
  try {
    client.call(method, params, patience);
    return "accepted";
  } catch (const wire::RpcError& error) {
    return fmt::format("{} {}", static_cast<int>(error.fault()), error.what());
  } catch (const InputError& error) {
    return fmt::format("-32602 {}", error.what());
  }
}

std::string fetch(const std::string& url, const Words& options, const Words& wrapper) {
  const Outcome asked =
      run(wrapper + Words{"curl", "-s", "--noproxy", "*", "-w", "%{stderr}%{http_code}", url} + options);
  return asked.errors + ' ' + asked.output;
}

}  // namespace blomers::test
