// blomers clean: removes the folders that old jobs have left on SSH nodes.
#include <fmt/core.h>

#include <array>

#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "dispatch/engines/spool.hpp"
#include "dispatch/engines/ssh/remote_spool.hpp"

namespace blomers::cli {
namespace {

struct CleanOptions {
  std::vector<std::string> nodes;
  dispatch::CleanRules rules{dispatch::kept_for};
  std::string spool;
  std::string ssh_config;
};

ExitStatus clean_nodes(Session& session, const CleanOptions& options) {
  constexpr std::array state_names{"removed", "has_files", "unfinished"};
  const std::array phrases{options.rules.dry_run ? "would be removed" : "removed",
                           "kept, since it has files that may be results",
                           "kept, since a task there has not ended"};
  const std::set<std::string> nodes = options.nodes.empty()
                                          ? dispatch::Spool(options.spool).nodes()
                                          : std::set(options.nodes.begin(), options.nodes.end());
  if (nodes.empty()) throw InputError("no task has been run over SSH from here; name the nodes to clean");
  Table table({"NODE", "FOLDER", ">SIZE", "STATE"});
  Json folders = Json::array();
  ExitStatus status = ExitStatus::done;
  bool any_kept = false;
  for (const std::string& node : nodes) {
    try {
      for (const dispatch::OldFolder& folder :
           dispatch::clean_remote_spool({node, options.ssh_config}, options.rules)) {
        const auto state = static_cast<std::size_t>(folder.state);
        any_kept |= folder.state != dispatch::OldFolder::State::removed;
        table.add({node, folder.path, format_bytes(folder.size), phrases.at(state)});
        folders.push_back({{"node", node},
                           {"path", folder.path},
                           {"bytes", folder.size.count},
                           {"state", state_names.at(state)}});
      }
    } catch (const Error& failure) {
      fmt::print(stderr, "blomers: {}\n", failure.what());
      status = ExitStatus::failed;
    }
  }
  if (session.print_if_json({{"folders", folders}})) return status;
  if (!folders.empty()) fmt::print("{}", table.to_string());
  if (folders.empty() && status == ExitStatus::done)
    fmt::print(stderr, "blomers: no folder is older than {}\n", format_duration(options.rules.older_than));
  if (any_kept) fmt::print(stderr, "blomers: --force also removes those that were kept\n");
  return status;
}

}  // namespace

void add_clean(Session& session) {
  const auto options = std::make_shared<CleanOptions>();
  session.command("clean", "Remove the folders that your old jobs have left on SSH nodes")
      .argument("NODE", options->nodes, "The nodes; by default all that have run your tasks over SSH",
                Command::Need::optional)
      .option("--older-than", "TIME", parse_into(options->rules.older_than, parse_duration),
              "Only folders in which nothing has changed for so long (30d)")
      .flag("--force", options->rules.force,
            "Also those with files that may be results, or with unfinished tasks")
      .flag("-n,--dry-run", options->rules.dry_run, "List them, and remove nothing")
      .option("--spool", "DIR", options->spool, "The spool that knows which nodes you have used")
      .option("--ssh-config", "FILE", options->ssh_config,
              "Use this ssh configuration file instead of your own")
      .example("blomers clean --older-than 7d n1 n2")
      .action([options, &session] { return clean_nodes(session, *options); });
}

}  // namespace blomers::cli
