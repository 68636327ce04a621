#include "tests/system/standby/pair.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"

namespace blomers::test {
namespace {

Head head_at(const Placement& place, int index, const std::string& settings) {
  if (place.network == nullptr) return {{}, fmt::format("127.0.0.1:{}", free_port()), settings};
  return {place.network->at(place.first + index), Switch::address(place.first + index) + ":7471", settings};
}

}  // namespace

Words concatenated(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Json queued_job(const std::string& name) {
  const Json task{{"name", "t"}, {"estimate", "1h"}};
  return {{"key", name},
          {"jobs", Json::array({{{"name", name}, {"start", "+1h"}, {"tasks", Json::array({task})}}})}};
}

Head::Head(Words wrapper, std::string address, const std::string& settings)
    : wrapper_(std::move(wrapper)), address_(std::move(address)) {
  folder_.write("settings.toml", "[planner]\nsearch_limit = '0s'\nthreads = 1\n[standby]\n" + settings);
}

Words Head::command_line(const Words& flags) const {
  const std::string listen = wrapper_.empty() ? address_ : "0.0.0.0:7471";
  return concatenated(
      concatenated(wrapper_, {program_path("blomers-scheduler"), "--listen", listen, "--state-dir",
                              state_dir(), "--config", folder_ / "settings.toml"}),
      flags);
}

void Head::start(const Words& flags) {
  if (!flags.empty()) flags_ = flags;
  process_.emplace(command_line(flags_));
  process_->await_log("listening on ");
}

void Head::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

Json Head::call(std::string_view method, const Json& params) const {
  return wire::Client(socket()).call(method, params, patience);
}

std::string Head::standing() const {
  try {
    const Json status = call("standby.status");
    return status.value("role", "") + ", " + status.value("/peer/state"_json_pointer, "none");
  } catch (const wire::RpcError&) {
    return "";
  }
}

bool Head::becomes(const std::string& wanted) const {
  const bool does = eventually([&] { return standing() == wanted; });
  if (!does) ADD_FAILURE() << address_ << " is \"" << standing() << "\":\n" << process_->errors();
  return does;
}

Words Head::job_names() const {
  Words names;
  const Json listed = call("jobs.list", {{"finished", 100'000}});
  for (const Json& job : listed.at("jobs")) names.push_back(job.at("name"));
  std::ranges::sort(names);
  return names;
}

Pair::Pair(Placement placement, const std::string& settings)
    : place(placement), heads{head_at(placement, 0, settings), head_at(placement, 1, settings)} {
  heads[0].start();
}

void Pair::start_standby() {
  if (place.network == nullptr) {
    heads[1].start({"--standby-of", heads[0].socket()});
  } else {
    heads[1].start({"--standby-of", heads[0].address(), "--standby-invitation",
                    heads[0].call("standby.invite").at("invitation").get<std::string>()});
  }
  await_in_step();
}

void Pair::start_node() {
  const Words agent = on_node({program_path("blomers-agent"), "--state-dir", folder / "agent"});
  agent_.emplace(concatenated(agent, {"--listen", "127.0.0.1:0", "--name", "n1", "--root", machine_.root(),
                                      "--dedicated", "--resources", "cpu,memory"}));
  agent_->await_log("listening on ");
  const std::string invitation = heads[0].call("invitations.create").at("invitation");
  const Outcome joined = run(concatenated(agent, {"--join", heads[0].address(), invitation}));
  if (joined.status != 0) throw Error(joined.errors);
  dispatcher_.emplace(
      on_node({program_path("blomers"), "--server", heads[0].address(), "dispatch", "--engine", "local"}),
      as_user(new_token()));
}

Head& Pair::await_in_step() {
  Head* primary = nullptr;
  const auto is_settled = [&] {
    primary = heads[0].standing() == "primary, in step" ? heads.data() : &heads[1];
    return primary->standing() == "primary, in step" && other_than(*primary).standing() == "standby, in step";
  };
  if (eventually(is_settled)) return *primary;
  throw Error(fmt::format("the two are not in step\n{}:\n{}\n{}:\n{}", heads[0].standing(),
                          heads[0].process().errors(), heads[1].standing(), heads[1].process().errors()));
}

Outcome Pair::blomers(const std::string& server, const Words& words, const std::string& token) const {
  return run(on_node(concatenated({program_path("blomers"), "--server", server}, words)), as_user(token));
}

Launch Pair::as_user(const std::string& token) const {
  return {{"XDG_STATE_HOME=" + folder / "home", "XDG_CONFIG_HOME=" + folder / "home",
           "BLOMERS_TOKEN=" + token, "PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + source_path("cli/python")}};
}

std::string Pair::new_token() const {
  return heads[0].call("tokens.create", {{"user", wire::user_name(::geteuid())}}).at("token");
}

wire::Target Pair::following_target(const std::string& token) const {
  return {.endpoint = wire::Endpoint::parse(heads[0].address(), 0),
          .tls = tls::Context::pinned_to(wire::read_invitation(token).pin),
          .token = token,
          .pair_file = folder / "pair.json"};
}

Words Pair::on_node(const Words& words) const {
  return place.network == nullptr ? words : concatenated(place.network->at(place.first + 2), words);
}

Json Pair::marking_job(const std::string& name, const std::string& then) const {
  const Json task{
      {"name", "t"}, {"estimate", "1s"}, {"command", fmt::format("echo {} >> marks; {}", name, then)}};
  return {{"key", name},
          {"directory", folder.path().string()},
          {"jobs", Json::array({{{"name", name}, {"tasks", Json::array({task})}}})}};
}

Words Pair::marks() const {
  const std::string text = std::filesystem::exists(folder / "marks") ? folder.read("marks") : "";
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

}  // namespace blomers::test
