#include "cli/client/session.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/profile.hpp"

namespace blomers::cli {

Session::Session(const Command& program) : program_(program) {
  declare_options(program);
}

Command Session::command(const std::string& name, const std::string& summary) {
  return command(program_, name, summary);
}

Command Session::command(const Command& parent, const std::string& name, const std::string& summary) {
  const Command command = parent.subcommand(name, summary);
  declare_options(command);
  return command;
}

void Session::declare_options(const Command& command) {
  command.option("--server", "ADDRESS", server_, "The scheduler, as HOST:PORT or the path of its socket")
      .option("--token-file", "FILE", token_file_,
              "Authenticate to the scheduler with the token in this file")
      .flag("--json", json_, "Print the result as JSON");
}

bool Session::has_scheduler() const {
  return !server_.empty() || wire::configured_scheduler();
}

wire::Target Session::target() const {
  return wire::scheduler_target(server_,
                                token_file_.empty() ? "" : read_text_file(token_file_, kibibytes(4)));
}

wire::Client& Session::scheduler() {
  if (client_) return *client_;
  const wire::Target wanted = target();
  try {
    client_ = std::make_unique<wire::Client>(wanted);
  } catch (const wire::RpcError& error) {
    throw wire::RpcError(
        error.fault(),
        fmt::format("{}; is blomers-scheduler running there? Name another with --server", error.what()));
  }
  if (client_->lacks_primary()) {
    fmt::print(
        stderr,
        "blomers: no primary scheduler answers; this is the copy at {}, which hears no node or dispatcher\n",
        client_->endpoint().to_string());
  } else if (wanted.tls && wanted.token.empty()) {
    renew_certificate();
  }
  return *client_;
}

void Session::renew_certificate() {
  std::optional<wire::Membership> membership = wire::Membership::load(wire::user_membership_file());
  const bool rotated = client_->server().value_or(tls::Holder{}).linked;
  if (!membership || (!rotated && membership->renewal_time() > system_clock().utc())) return;
  try {
    membership->renew(
        client_->call("pool.renew", rotated ? Json{{"takes_authority", true}} : Json::object()));
    membership->save(wire::user_membership_file());
  } catch (const Error& error) {
    fmt::print(stderr, "blomers: your certificate could not be renewed: {}\n", error.what());
  }
}

bool Session::print_if_json(const Json& result) const {
  if (json_) fmt::print("{}\n", dump_json(result));
  return json_;
}

}  // namespace blomers::cli
