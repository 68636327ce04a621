// blomers invite, join, tokens, authority and audit: letting machines and people in, and seeing what they
// did.
#include <fmt/core.h>
#include <unistd.h>

#include <functional>

#include "cli/commands/admin/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "wire/access/invitation.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/profile.hpp"

namespace blomers::cli {
namespace {

double read_lifetime(const std::string& text) {
  return parse_duration(text).count();
}

std::string time_member(const Json& object, std::string_view key) {
  const std::optional<double> time = optional_member<double>(object, key);
  return time ? format_local_time(from_unix_seconds(*time)) : "never";
}

std::string grant_table(const Json& grants) {
  Table table({">ID", "KIND", "NAME", "ROLE", "STATUS", "EXPIRES", ">USES LEFT"});
  for (const Json& grant : grants) {
    table.add({dump_json(member(grant, "id")), grant.value("kind", ""), grant.value("name", ""),
               grant.value("role", ""), grant.value("status", ""), time_member(grant, "expires"),
               grant.contains("uses_left") ? dump_json(member(grant, "uses_left")) : ""});
  }
  return table.empty() ? "No tokens, invitations or certificates.\n" : table.to_string();
}

std::string authority_text(const Json& authority) {
  std::string text =
      fmt::format("The authority's key is {}, since {}.\n", printable(authority.value("fingerprint", "")),
                  time_member(authority, "since"));
  const Json& behind = member(authority, "trusting_earlier_key");
  if (behind.empty())
    return authority.value("rotations", 0) > 0 ? text + "Nobody trusts an earlier key.\n" : text;
  return text + "These still trust an earlier key, and go on working:\n\n" + grant_table(behind) +
         "\nA node or a user takes the new key at the next contact, unless their blomers is 0.1.0.\n"
         "A token or an invitation never does: make a new one, and revoke the old.\n";
}

/// The primary may be lost before the user's next command.
void learn_of_standby(const wire::Membership& membership) {
  wire::Target target = membership.target();
  target.pair_file = wire::user_pair_file(target.endpoint);
  log::failures_of([&] { wire::Client(target).call("auth"); });
}

ExitStatus invite_standby(Session& session, const std::string& primary, const Json& params) {
  if (params.size() > params.count("lifetime"))
    throw InputError("--standby takes no --uses, --user or --role");
  Json result = session.scheduler().call("standby.invite", params);
  const std::string line =
      fmt::format("blomers-scheduler --listen 0.0.0.0:{} --standby-of {} --standby-invitation {}",
                  wire::scheduler_port, primary, required_member<std::string>(result, "invitation"));
  result["command"] = line;
  if (session.print_if_json(result)) return ExitStatus::done;
  fmt::print(stderr,
             "Run this on the other machine before {}. For its service, set listen, standby.of and\n"
             "standby.invitation in /etc/blomers/scheduler.toml instead, and restart that:\n",
             time_member(result, "expires"));
  fmt::print("{}\n", printable(line));
  return ExitStatus::done;
}

}  // namespace

void add_invite(Session& session) {
  const auto params = std::make_shared<Json>(Json::object());
  const auto address = std::make_shared<std::string>();
  const auto for_standby = std::make_shared<bool>(false);
  const auto read_uses = [](const std::string& text) { return parse_whole_number(text, 1, 1'000'000); };
  session.command("invite", "Print the command that enrols a node, a user's machine or a standby")
      .option("--expires", "TIME", member_into(*params, "lifetime", read_lifetime),
              "How long the invitation lasts (1h)")
      .option("--uses", "N", member_into(*params, "uses", read_uses), "How many times it may be used (1)")
      .option("--address", "HOST[:PORT]", *address, "The scheduler's address as the invited machine sees it")
      .option("--user", "NAME", member_into(*params, "user", std::identity{}),
              "Invite this user instead of a node")
      .option("--role", "ROLE", member_into(*params, "role", std::identity{}),
              "With --user: reader, submitter (the default) or admin")
      .flag("--standby", *for_standby, "Invite a second scheduler, which gets the pool's keys")
      .example("blomers invite --uses 40 --expires 1d")
      .action([params, address, for_standby, &session] {
        const wire::InvitedAddress where =
            wire::invited_address(session.scheduler().call("service.info"), *address);
        if (!where.warning.empty()) fmt::print(stderr, "{}\n", where.warning);
        if (*for_standby) return invite_standby(session, where.word, *params);
        Json result = session.scheduler().call("invitations.create", *params);
        const bool for_user = params->contains("user");
        const std::string line = wire::join_command(for_user ? tls::Kind::user : tls::Kind::node, where,
                                                    required_member<std::string>(result, "invitation"));
        result["command"] = line;
        if (session.print_if_json(result)) return ExitStatus::done;
        fmt::print(stderr, "Run this {} before {}:\n", for_user ? "as that user" : "as root on the node",
                   time_member(result, "expires"));
        fmt::print("{}\n", printable(line));
        return ExitStatus::done;
      });
}

void add_join(Session& session) {
  const auto words = std::make_shared<std::pair<std::string, std::string>>();
  session
      .command("join", "Get a certificate for yourself, with the line that \"blomers invite --user\" printed")
      .argument("SCHEDULER", words->first, "HOST:PORT")
      .argument("INVITATION", words->second, "The invitation code")
      .example("blomers join head.example.org:7471 blomers1-...")
      .action([words, &session] {
        const std::filesystem::path file = wire::user_membership_file();
        std::filesystem::create_directories(file.parent_path());
        const wire::Membership membership =
            wire::join_pool(wire::Endpoint::parse(words->first, wire::scheduler_port), words->second,
                            tls::Kind::user, wire::user_name(::geteuid()));
        membership.save(file);
        learn_of_standby(membership);
        const std::string user = tls::read_holder(membership.own.certificate).name;
        if (!session.print_if_json(
                {{"user", user}, {"scheduler", membership.scheduler.to_string()}, {"file", file}})) {
          fmt::print("You are {} at {}, which is now your scheduler.\n", printable(user),
                     membership.scheduler.to_string());
        }
        return ExitStatus::done;
      });
}

void add_tokens(Session& session) {
  const Command tokens = session.command("tokens", "List the tokens, invitations and certificates");
  tokens.example("blomers tokens").action([&session] {
    const Json result = session.scheduler().call("grants.list");
    if (!session.print_if_json(result)) fmt::print("{}", grant_table(member(result, "grants")));
    return ExitStatus::done;
  });

  const auto params = std::make_shared<Json>(Json::object());
  const auto subject = std::make_shared<std::string>();
  session
      .command(tokens, "create",
               "Print a new token, for $BLOMERS_TOKEN or --token-file; it is shown only once")
      .argument("USER", *subject, "The token's owner")
      .option("--role", "ROLE", member_into(*params, "role", std::identity{}),
              "reader, submitter (the default) or admin")
      .option("--expires", "TIME", member_into(*params, "lifetime", read_lifetime),
              "How long it lasts (until it is revoked)")
      .example("blomers tokens create prometheus --role reader")
      .action([params, subject, &session] {
        (*params)["user"] = *subject;
        const Json result = session.scheduler().call("tokens.create", *params);
        if (!session.print_if_json(result))
          fmt::print("{}\n", printable(required_member<std::string>(result, "token")));
        return ExitStatus::done;
      });
  session.command(tokens, "revoke", "Refuse a token, an invitation or a certificate from now on")
      .argument("ID", *subject, "As \"blomers tokens\" lists it")
      .example("blomers tokens revoke 3")
      .action([subject, &session] {
        const Json result =
            session.scheduler().call("grants.revoke", {{"id", parse_whole_number(*subject, 1, INT64_MAX)}});
        if (!session.print_if_json(result)) fmt::print("{}", grant_table(Json::array({result})));
        return ExitStatus::done;
      });
}

void add_authority(Session& session) {
  const Command authority =
      session.command("authority", "Show the pool's key, and who still trusts an earlier one");
  authority.example("blomers authority").action([&session] {
    const Json result = session.scheduler().call("authority.get");
    if (!session.print_if_json(result)) fmt::print("{}", authority_text(result));
    return ExitStatus::done;
  });
  session.command(authority, "rotate", "Replace the pool's key; nobody has to enrol again")
      .example("sudo blomers authority rotate")
      .action([&session] {
        const Json result = session.scheduler().call("authority.rotate");
        if (session.print_if_json(result)) return ExitStatus::done;
        fmt::print(
            "The authority's key is now {}.\n\"blomers authority\" shows who has yet to take it.\n"
            "Make a new backup now: the nodes will not trust a scheduler that is restored from an earlier "
            "one.\n",
            printable(result.value("fingerprint", "")));
        return ExitStatus::done;
      });
}

void add_audit(Session& session) {
  const auto count = std::make_shared<int>(100);
  session.command("audit", "List the latest changes, and who made them")
      .option("--count", "N", number_into(*count, 1, 100'000), "How many entries to list (100)")
      .example("blomers audit --count 20")
      .action([count, &session] {
        const Json result = session.scheduler().call("audit.list", {{"count", *count}});
        if (session.print_if_json(result)) return ExitStatus::done;
        Table table({"TIME", "USER", "FROM", "ACTION", "SUBJECT"});
        for (const Json& entry : member(result, "entries")) {
          table.add({time_member(entry, "time"), entry.value("user", ""), entry.value("address", ""),
                     entry.value("action", ""), entry.value("subject", "")});
        }
        fmt::print("{}", table.to_string());
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
