#include "tests/system/federation/test_site.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <csignal>

#include "wire/client.hpp"

namespace blomers::test {

TestSite::TestSite(std::string name, int cores, Words flags, const std::string& settings, Words launcher)
    : name_(std::move(name)),
      flags_(std::move(flags)),
      launcher_(std::move(launcher)),
      agent_(name_ + "-1", cores) {
  write_settings(settings);
  start();
  if (!eventually([&] {
        return call("sites.find", {{"cores", cores}, {"memory", "1GiB"}}).dump().find(R"("hops":0)") !=
               std::string::npos;
      }))
    throw Error("the node of " + name_ + " was never measured");
}

void TestSite::start() {
  Words words = launcher_;
  words.insert(words.end(),
               {program_path("blomers-scheduler"), "--site", name_, "--state-dir", folder_ / "state",
                "--config", folder_ / "settings.toml", "--agent", agent_.socket(), "--threads", "1"});
  words.insert(words.end(), flags_.begin(), flags_.end());
  if (std::ranges::count(flags_, "--listen") == 0) words.insert(words.end(), {"--listen", address_});
  process_.emplace(words);
  address_ = process_->await_log("listening on ");
}

void TestSite::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

void TestSite::reload(const std::string& settings) {
  write_settings(settings);
  const std::size_t logged = process_->errors().size();
  process_->signal(SIGHUP);
  if (!eventually([&] { return process_->errors().find("reloaded", logged) != std::string::npos; }))
    throw Error(process_->errors());
}

void TestSite::write_settings(const std::string& settings) const {
  folder_.write("settings.toml", "[community]\nbeat = \"0.5s\"\nwait = \"0.2s\"\n" + settings + "\n");
}

Json TestSite::call(std::string_view method, const Json& params) const {
  return wire::Client(socket()).call(method, params, patience);
}

Words TestSite::blomers(const Words& words) const {
  Words line{"env",
             "XDG_CONFIG_HOME=" + folder_ / "config",
             "XDG_STATE_HOME=" + folder_ / "user",
             "BLOMERS_TOKEN=",
             program_path("blomers"),
             "--server",
             socket()};
  line.insert(line.end(), words.begin(), words.end());
  return line;
}

Words TestSite::invitation() const {
  const Json invited = call("sites.invite");
  return {"--peer", invited.at("address"), "--invitation", invited.at("invitation")};
}

bool TestSite::comes_to_see(std::size_t sites) const {
  return eventually([&] { return call("sites.list").at("sites").size() == sites; });
}

void TestSite::submit(const std::string& job) const {
  call("jobs.submit", {{"jobs", Json::array({parse_json(job)})}, {"directory", folder_.path()}});
}

Json TestSite::job(const std::string& name) const {
  Json found = Json::object();
  const Json listed = call("jobs.list");
  for (const Json& job : listed.at("jobs")) {
    if (job.at("name") == name) found = job;
  }
  return found;
}

bool TestSite::job_becomes(const std::string& name, const std::string& state) const {
  return eventually([&] { return job(name).value("state", "") == state; });
}

std::string reservation(const std::string& name, int cores, const std::string& estimate,
                        const std::string& fields) {
  return fmt::format(R"({{"name": "{}", {} "tasks": [{{"name": "t", "cores": {}, "estimate": "{}"}}]}})",
                     name, fields, cores, estimate);
}

}  // namespace blomers::test
