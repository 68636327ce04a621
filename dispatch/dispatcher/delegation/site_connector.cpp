#include "dispatch/dispatcher/delegation/site_connector.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "dispatch/engines/slurm/real_slurm.hpp"
#include "dispatch/engines/ssh/route.hpp"

namespace blomers::dispatch {
namespace {

bool names_this_machine(std::string_view node) {
  const std::string host = host_name();
  return equals_ignoring_case(node.substr(0, node.find('.')), host.substr(0, host.find('.')));
}

}  // namespace

EngineKind host_engine(const std::string& name) {
  const EngineKind kind = parse_engine(name);
  if (kind == EngineKind::local) throw InputError("another site's work cannot be all on this machine");
  return kind;
}

SiteConnector::SiteConnector(wire::EventLoop& loop, const federation::Contact& site, Done done)
    : loop_(loop), id_(site.id), done_(std::move(done)), next_(loop, [this] { try_next(); }) {
  try {
    if (!site.address.empty())
      targets_.push_back(
          {wire::Endpoint::parse(site.address, wire::scheduler_port), tls::Context::pinned_to(site.id)});
    std::erase_if(targets_, [](const wire::Target& target) { return target.endpoint.is_unix(); });
  } catch (const InputError& error) {
    cause_ = error.what();
  }
  if (wire::is_own_users_socket(site.socket)) targets_.push_back({wire::Endpoint::unix_socket(site.socket)});
  next_.start(Seconds{0});
}

void SiteConnector::try_next() {
  if (targets_.empty()) return done_(std::nullopt, cause_.empty() ? "it has no address" : cause_);
  calls_.emplace_back(loop_, targets_.front(), "sites.knock", Json{{"to", id_}},
                      [this](Json& result, const std::optional<wire::RpcError>& error) {
                        if (!error)
                          return done_(Address{targets_.front(), member(result, "same_machine") == true}, "");
                        if (cause_.empty()) cause_ = error->what();
                        targets_.pop_front();
                        next_.start(Seconds{0});
                      });
}

Probe::Probe(wire::EventLoop& loop, const wire::Call& call, std::string ssh_config)
    : loop_(loop),
      call_(call),
      ssh_config_(std::move(ssh_config)),
      connector_(loop, federation::contact_from_json(member(call.params(), "site")),
                 [this](const std::optional<SiteConnector::Address>& address, const std::string& cause) {
                   try {
                     address ? try_node(*address) : answer(cause);
                   } catch (const Error& error) {
                     answer(error.what());
                   }
                 }) {}

void Probe::try_node(const SiteConnector::Address& address) {
  const Json& access = member(call_.params(), "door");
  const auto node = required_member<std::string>(access, "node");
  const EngineKind engine = host_engine(required_member<std::string>(access, "engine"));
  const bool is_here =
      names_this_machine(node) || (address.same_machine && member(access, "node_is_here") == true);
  if (engine == EngineKind::automatic && is_here) return answer("");
  std::vector<std::string> words =
      engine == EngineKind::slurm
          ? std::vector<std::string>{"env",        real_slurm_path(), "sinfo",
                                     "--noheader", "--Node",          "--nodes=" + node}
          : Route{node, ssh_config_}.command_line("echo here");
  const auto exited = [this, node, tool = engine == EngineKind::slurm ? "sinfo" : "ssh"](
                          int status, const std::string& errors) {
    if (status == 0 && has_output_) return answer("");
    answer(fmt::format("{} does not reach its node {}{}{}", tool, in_quotes(node),
                       trim(errors).empty() ? "" : ": ", trim(errors)));
  };
  tool_.emplace(loop_, Spawn{std::move(words)},
                Child::Events{[this](std::string_view) { has_output_ = true; }, exited});
}

void Probe::answer(const std::string& obstacle) {
  answered_ = true;
  obstacle.empty() ? call_.reply(Json::object()) : call_.fail(wire::Fault::unavailable, obstacle);
}

}  // namespace blomers::dispatch
