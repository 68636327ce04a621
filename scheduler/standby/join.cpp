#include "scheduler/standby/join.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/json.hpp"
#include "core/log.hpp"
#include "db/scheduler/grant_store.hpp"
#include "db/scheduler/schema.hpp"
#include "db/sqlite/database_files.hpp"
#include "scheduler/standby/replica.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/client.hpp"

namespace blomers::standby {
namespace {

wire::Target join_target(const Settings& settings, const wire::Endpoint& listen) {
  const wire::Endpoint& primary = *settings.primary;
  if (primary.is_unix()) return {primary};
  if (settings.invitation.empty())
    throw InputError(R"(a standby needs an invitation; run "blomers invite --standby" on the primary)");
  if (wire::resolve(listen).front().is_local() && !wire::resolve(primary).front().is_local()) {
    throw InputError(fmt::format("the primary could not reach a standby on {}; listen on \"0.0.0.0:{}\"",
                                 listen.to_string(), wire::scheduler_port));
  }
  return {primary, tls::Context::pinned_to(wire::read_invitation(settings.invitation).pin)};
}

/// The primary may be starting too.
Json ask_to_join(const wire::Target& primary, const Json& params) {
  const Instant give_up = system_clock().monotonic() + Seconds{5};
  const std::string doing = "cannot become the standby of " + primary.endpoint.to_string() + ": ";
  while (true) {
    try {
      return wire::Client(primary).call("standby.join", params);
    } catch (const InputError& error) {
      throw InputError(doing + error.what());
    } catch (const wire::RpcError& error) {
      if (error.fault() == wire::Fault::unknown_method) throw InputError(doing + "it is too old; upgrade it");
      if (error.fault() != wire::Fault::unavailable) throw InputError(doing + error.what());
      if (system_clock().monotonic() > give_up) throw Error(doing + error.what());
    }
    std::this_thread::sleep_for(Seconds{0.2});
  }
}

/// A scheduler that the package has only just started has nothing worth keeping.
bool holds_work(const std::filesystem::path& file) {
  return db::database_exists(file) &&
         db::Database(file, db::scheduler_schema(), db::Durability::each_commit)
                 .number("SELECT EXISTS (SELECT 1 FROM jobs) OR EXISTS (SELECT 1 FROM grants)") != 0;
}

void save_authority(const std::filesystem::path& file, const Json& keys) {
  db::Database database(file, db::scheduler_schema(), db::Durability::each_commit);
  db::GrantStore store(database);
  std::int64_t rotation = 0;
  for (const Json& each : keys) {
    const auto key = required_member<std::string>(each, "private_key");
    const auto certificate = required_member<std::string>(each, "certificate");
    if (rotation == 0) store.save_authority(key, certificate);
    if (rotation > 0)
      store.add_rotation({rotation, {}, key, certificate, required_member<std::string>(each, "link")});
    ++rotation;
  }
}

void join_primary(const RoleSettings& settings, const wire::Endpoint& listen) {
  const wire::Target primary = join_target(settings.standby, listen);
  const std::string socket = settings.state_dir / wire::control_socket_name;
  if (primary.endpoint.path == socket) throw InputError("a scheduler cannot be its own standby");
  const std::filesystem::path file = settings.state_dir / db::scheduler_file_name;
  const bool must_keep = holds_work(file);
  const std::string key = tls::new_private_key();
  const Json answer = ask_to_join(primary, {{"invitation", settings.standby.invitation},
                                            {"id", tls::fingerprint_of_key(tls::public_key_of(key))},
                                            {"host", primary.endpoint.host},
                                            {"socket", socket}});

  if (must_keep) keep_replaced_state(settings.state_dir);
  remove_database(file);
  save_authority(file, answer.at("authority"));
  const Greeting theirs = Greeting::from_json(answer);
  const wire::Endpoint seen_as{required_member<std::string>(answer, "your_host"), wire::scheduler_port};
  const PairRecord record{.pair = theirs.pair,
                          .secret = required_member<std::string>(answer, "secret"),
                          .private_key = key,
                          .self = {theirs.to, seen_as.to_string(), primary.endpoint.is_unix() ? socket : ""},
                          .peer = theirs.from,
                          .term = theirs.term,
                          .site = required_member<std::string>(answer, "site")};
  record.save(settings.state_dir);
  log::info("joined {} as its standby", primary.endpoint.to_string());
}

}  // namespace

NextRole first_role(const RoleSettings& settings, const wire::Endpoint& listen) {
  if (const std::optional<PairRecord> record = PairRecord::load(settings.state_dir))
    return record->peer ? NextRole::standby : NextRole::primary;
  if (!settings.standby.primary) return NextRole::primary;
  join_primary(settings, listen);
  return NextRole::standby;
}

Json authority_for_standby(db::Database& database) {
  db::GrantStore store(database);
  const auto [key, certificate] = store.authority().value();
  Json keys = Json::array({Json{{"private_key", key}, {"certificate", certificate}}});
  for (const db::Rotation& each : store.rotations())
    keys.push_back(
        {{"private_key", each.private_key}, {"certificate", each.certificate}, {"link", each.link}});
  return keys;
}

}  // namespace blomers::standby
