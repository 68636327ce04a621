// blomers sites: lists the federation and its delegated jobs, invites a site, or leaves.
#include <fmt/core.h>

#include "cli/client/scheduler_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/federation/contact.hpp"

namespace blomers::cli {
namespace {

std::string site_table(const Json& sites) {
  Table table({"SITE", "ID", "ADDRESS", ">HOPS", ">NODES", ">FREE CORES", ">MEMORY", ">JOBS", ">HOSTED",
               ">DELEGATED"});
  for (const Json& site : sites) {
    const auto count = [&](const char* key) { return std::to_string(site.value(key, std::int64_t{0})); };
    table.add({site.value("name", ""), site.value("id", "").substr(0, federation::short_id_length),
               site.value("address", ""), site.value("hops", 0) == 0 ? "here" : count("hops"), count("nodes"),
               count("free_cores") + "/" + count("cores"),
               format_bytes({site.value("memory_bytes", std::int64_t{0})}), count("jobs"), count("guests"),
               count("delegated")});
  }
  return table.to_string();
}

std::string moved_work_table(const Json& work) {
  constexpr std::size_t most_ended = 10;
  Table table({"JOB", "USER", "FROM", "TO", "STATE", "PROMISED END"});
  std::size_t ended = 0;
  for (const Json& job : work) {
    if (job.at("state") != "proposed" && job.at("state") != "accepted" && ++ended > most_ended) continue;
    const auto end = optional_member<double>(job, "promised_end");
    table.add({job.value("job", ""), job.value("user", ""), job.value("from_name", ""),
               job.value("to_name", ""), job.value("state", ""),
               end ? format_local_time(from_unix_seconds(*end)) : "-"});
  }
  return table.empty() ? "" : "\n" + table.to_string();
}

ExitStatus show_sites(Session& session, bool glue) {
  const Json result = session.scheduler().call(glue ? "sites.glue" : "sites.list");
  if (session.print_if_json(result)) return ExitStatus::done;
  if (glue) {
    fmt::print("{}", result.value("xml", ""));
    return ExitStatus::done;
  }
  fmt::print("{}{}", site_table(result.at("sites")), moved_work_table(result.at("work")));
  std::string promises;
  for (const auto& [key, title] :
       {std::pair{"guaranteed", "Guaranteed deadlines"}, {"guests", "Ends promised for hosted jobs"}}) {
    const Json& count = result.at("promises").at(key);
    if (count.at("kept") != 0 || count.at("broken") != 0)
      promises +=
          fmt::format("{}: {} kept, {} broken.\n", title, count.value("kept", 0), count.value("broken", 0));
  }
  if (!promises.empty()) fmt::print("\n{}", promises);
  if (result.at("sites").size() == 1)
    fmt::print("\nNo other site answers. \"blomers sites invite\" lets one join.\n");
  return ExitStatus::done;
}

ExitStatus invite_site(Session& session, Seconds lifetime) {
  Json result = session.scheduler().call("sites.invite", {{"lifetime", lifetime.count()}});
  const std::string address = result.at("address");
  const std::string flags =
      fmt::format("--peer {} --invitation {}", address.starts_with('[') ? "'" + address + "'" : address,
                  result.value("invitation", ""));
  if (session.print_if_json(result)) return ExitStatus::done;
  fmt::print(stderr, "Start the other site's blomers-scheduler with this before {}:\n",
             format_local_time(from_unix_seconds(result.at("expires"))));
  fmt::print("{}\n", printable(flags));
  return ExitStatus::done;
}

}  // namespace

void add_sites(Session& session) {
  const auto glue = std::make_shared<bool>(false);
  const Command sites = session.command("sites", "Show the sites of the federation, and the delegated jobs");
  sites.flag("--glue", *glue, "Print this site's resources as GLUE 2.0 XML")
      .example("blomers sites")
      .action([glue, &session] { return show_sites(session, *glue); });

  const auto lifetime = std::make_shared<Seconds>(86400);
  session.command(sites, "invite", "Print the flags with which one other site may join")
      .option("--expires", "TIME", parse_into(*lifetime, parse_duration),
              "How long the invitation lasts (1d)")
      .example("blomers sites invite --expires 2h")
      .action([lifetime, &session] { return invite_site(session, *lifetime); });

  const auto job = std::make_shared<std::string>();
  session
      .command(sites, "agreement",
               "Print what was agreed on a delegated or guaranteed job, as WS-Agreement XML")
      .argument("JOB", *job, "Its name or ID")
      .example("blomers sites agreement film")
      .action([job, &session] {
        const Json id = SchedulerConnection::configured(session).job(*job).at("id");
        const Json result = session.scheduler().call("jobs.agreement", {{"job", id}});
        if (!session.print_if_json(result)) fmt::print("{}", result.value("xml", ""));
        return ExitStatus::done;
      });

  session.command(sites, "leave", "Leave the federation, and forget the invitations that this site used")
      .example("blomers sites leave")
      .action([&session] {
        if (!session.print_if_json(session.scheduler().call("sites.leave")))
          fmt::print("This site has left the federation.\n");
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
