#include "tests/support/services/services.hpp"

#include <fmt/core.h>

#include <csignal>

#include "core/json.hpp"
#include "wire/client.hpp"

namespace blomers::test {
namespace {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

RunningService::RunningService(std::string program, Words flags)
    : program_(std::move(program)), flags_(std::move(flags)) {
  start();
}

void RunningService::start() {
  process_.emplace(
      joined({program_path(program_), "--listen", address_, "--state-dir", state_dir()}, flags_));
  address_ = process_->await_log("listening on ");
}

void RunningService::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

Json RunningService::call(std::string_view method, const Json& params) const {
  return wire::Client(socket()).call(method, params, patience);
}

Json RunningService::call(std::string_view method) const {
  return call(method, nullptr);
}

Outcome RunningService::blomers(const Words& words) const {
  return run(joined({program_path("blomers"), "--server", socket()}, words),
             {{"XDG_CONFIG_HOME=" + folder_ / "config", "BLOMERS_TOKEN="}});
}

Json RunningScheduler::node(const std::string& name) const {
  const Json listed = call("nodes.list");
  for (const Json& entry : listed.at("nodes")) {
    if (entry.at("name") == name) return entry;
  }
  return nullptr;
}

bool RunningScheduler::node_becomes(const std::string& name, const std::string& status) const {
  return eventually([&] {
    const Json entry = node(name);
    const bool measured = entry.contains("offered") && entry["software"]["status"] != "absent" &&
                          entry["memory"]["status"] == "ok";
    return member(entry, "status") == status && (status != "ok" || measured);
  });
}

std::string RunningScheduler::job_state(const std::string& name) const {
  std::string state;
  const Json listed = call("jobs.list");
  for (const Json& job : listed.at("jobs")) {
    if (job.at("name") == name) state = job.at("state");
  }
  return state;
}

FakeMachine::FakeMachine(int cores, Bytes memory, double busy_share) {
  const auto ticks = [busy_share](const std::string& name, int scale) {
    return fmt::format("{} {:.0f} 0 0 {:.0f} 0 0 0 0 0 0\n", name, 1e4 * scale * busy_share,
                       1e4 * scale * (1 - busy_share));
  };
  std::string stat = ticks("cpu ", cores);
  for (int i = 0; i < cores; ++i) stat += ticks(fmt::format("cpu{}", i), 1);
  folder_.write("proc/stat", stat);
  folder_.write("proc/meminfo", fmt::format("MemTotal: {0} kB\nMemFree: {0} kB\nMemAvailable: {0} kB\n",
                                            memory.count / 1024));
  folder_.write("var/lib/dpkg/status",
                "Package: blender\nStatus: install ok installed\nVersion: 3.4.1+dfsg-2\n\n");
}

RunningAgent::RunningAgent(const std::string& name, int cores, double busy_share, const Words& flags)
    : FakeMachine(cores, gibibytes(16), busy_share),
      RunningService("blomers-agent",
                     joined({"--name", name, "--root", root(), "--interval", "0.2s", "--dedicated"}, flags)) {
}

}  // namespace blomers::test
