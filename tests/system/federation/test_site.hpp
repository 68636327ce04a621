// A real scheduler with one agent, quick to negotiate.
#pragma once

#include "core/error.hpp"
#include "core/json.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {

class TestSite {
 public:
  /// `settings` are more lines under [community]. The scheduler is started by way of `launcher`, if given.
  TestSite(std::string name, int cores, Words flags = {}, const std::string& settings = "",
           Words launcher = {});

  void start();
  void kill();
  /// Puts other lines under [community] in force.
  void reload(const std::string& settings);

  Process& process() { return *process_; }
  std::string socket() const { return folder_ / "state/control.sock"; }
  const ScratchFolder& folder() const { return folder_; }
  Json call(std::string_view method, const Json& params = Json::object()) const;
  /// The command line of "blomers" for this site.
  Words blomers(const Words& words) const;

  /// The flags by which another site joins this one over TLS.
  Words invitation() const;
  [[nodiscard]] bool comes_to_see(std::size_t sites) const;

  /// `job` is in the JSON job format.
  void submit(const std::string& job) const;
  /// The latest entry of this name in jobs.list, or an empty object.
  Json job(const std::string& name) const;
  [[nodiscard]] bool job_becomes(const std::string& name, const std::string& state) const;

 private:
  void write_settings(const std::string& settings) const;

  std::string name_;
  Words flags_;
  Words launcher_;
  ScratchFolder folder_;
  RunningAgent agent_;
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  std::optional<Process> process_;
};

/// A job with one task and no command. `fields` are more members of the job, each followed by a comma.
std::string reservation(const std::string& name, int cores, const std::string& estimate,
                        const std::string& fields = "");

}  // namespace blomers::test
