#include "subagents/service/enrolment/join.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "core/backoff.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "subagents/service/enrolment/machine_fingerprint.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/client.hpp"

namespace blomers::agent {
namespace {

namespace fs = std::filesystem;

constexpr const char* packaged_settings = "/etc/blomers/agent.toml";
constexpr const char* packaged_socket = "/var/lib/blomers/agent/control.sock";

/// The service must be able to read and renew what is written, and root must not follow its links.
void become_owner_of(const fs::path& folder) {
  struct stat status {};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &status) != 0 || status.st_uid == 0) return;
  if (::setgroups(0, nullptr) != 0 || ::setgid(status.st_gid) != 0 || ::setuid(status.st_uid) != 0) {
    throw_errno("cannot act as the owner of " + folder.string());
  }
}

/// Before the invitation is spent.
void check_writable(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  replace_file(folder / "join.trial", "trial\n");
  fs::remove(folder / "join.trial", ignored);
}

std::list<wire::Client> agents_running_in(const fs::path& folder) {
  std::list<wire::Client> agents;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_socket()) continue;
    try {
      agents.emplace_back(wire::Target{wire::Endpoint::unix_socket(entry.path())});
    } catch (const wire::RpcError&) {
      continue;  // left by a crash
    }
  }
  return agents;
}

/// A machine that joins its pool again keeps its key, and so stays the same node. A clone must not.
std::string key_to_keep(const fs::path& file, const wire::PinnedToken& ticket,
                        const std::vector<std::string>& marks, std::list<wire::Client>& agents) {
  std::optional<wire::Membership> earlier;
  try {
    earlier = wire::Membership::load(file);
  } catch (const InputError& error) {
    fmt::print(stderr, "Replacing {}\n", error.what());
  }
  const auto is_clone = [](wire::Client& agent) {
    return member(agent.call("pool.status"), "state") == "clone";
  };
  if (!earlier || tls::read_holder(earlier->authority).key_fingerprint != ticket.pin ||
      is_another_machine(earlier->machine, marks) || std::ranges::any_of(agents, is_clone)) {
    return "";
  }
  return earlier->own.private_key;
}

void await_attachment(wire::Client& agent) {
  const Instant deadline = system_clock().monotonic() + Seconds{60};
  Json status = agent.call("pool.status");
  constexpr Backoff polling{Seconds{0.02}, Seconds{0.5}};
  Seconds pause = polling.first;
  while (member(status, "state") == "connecting" && system_clock().monotonic() < deadline) {
    agent.wait_until([] { return false; }, pause);
    pause = polling.after(pause);
    status = agent.call("pool.status");
  }
  if (member(status, "state") == "attached") return;
  throw Error("the node is enrolled, but its agent is not in the pool yet, and goes on trying: " +
              status.value("error", "no answer"));
}

}  // namespace

ExitStatus join(Invocation invocation, const wire::Endpoint& scheduler, std::string invitation, bool json) {
  if (scheduler.is_unix()) throw InputError("--join takes the scheduler's HOST:PORT, not a socket");
  if (invitation == "-") invitation = read_text_file("-", kibibytes(4));
  const wire::PinnedToken ticket = wire::read_invitation(invitation);
  const bool by_default = invocation.file.empty() &&
                          std::ranges::count(invocation.flags, "state_dir", &settings::Setting::key) == 0;
  std::error_code ignored;
  if (by_default && ::geteuid() == 0 && fs::exists(packaged_settings, ignored))
    invocation.file = packaged_settings;
  const Settings settings = Configuration(std::move(invocation)).current();
  const fs::path& folder = settings.startup.state_folder;
  if (by_default && ::geteuid() != 0 && fs::exists(packaged_socket, ignored)) {
    throw InputError(
        "this machine's agent is a system service: run this as root, or name your own agent's --state-dir");
  }
  become_owner_of(folder);
  check_writable(folder);

  std::list<wire::Client> agents = agents_running_in(folder);
  const std::string name = agents.empty()
                               ? settings.deployment.name
                               : agents.front().call("nodes.list").at("nodes").at(0).value("name", "");
  const fs::path file = folder / wire::membership_file_name;
  // A running agent may see another root than we do, as in a container, and would then take itself for a
  // clone.
  const std::vector<std::string> marks = agents.empty()
                                             ? machine_fingerprint(settings.startup.root)
                                             : string_list_member(agents.front().call("pool.marks"), "marks");
  wire::Membership membership =
      wire::join_pool(scheduler, invitation, tls::Kind::node, name, key_to_keep(file, ticket, marks, agents));
  membership.machine = marks;
  membership.save(file);

  agents = agents_running_in(folder);  // one may have started meanwhile
  for (wire::Client& agent : agents) agent.call("pool.reload");
  for (wire::Client& agent : agents) await_attachment(agent);
  if (json) {
    fmt::print("{}\n", dump_json({{"node", name},
                                  {"scheduler", scheduler.to_string()},
                                  {"file", file},
                                  {"attached", !agents.empty()}}));
  } else if (agents.empty()) {
    fmt::print("{} is enrolled at {}. It will be in the pool once an agent runs on {}.\n", printable(name),
               scheduler.to_string(), printable(folder.string()));
  } else {
    fmt::print("{} is in the pool of {}.\n", printable(name), scheduler.to_string());
  }
  return ExitStatus::done;
}

}  // namespace blomers::agent
