// blomers backup and restore: copying a service's state folder, and putting a copy back.
#include "cli/backup/backup.hpp"

#include <fmt/core.h>

#include "cli/backup/restore.hpp"
#include "cli/commands/admin/commands.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "db/scheduler/state_files.hpp"

namespace blomers::cli {
namespace {

namespace fs = std::filesystem;

std::string restoration_text(const Restoration& done, const fs::path& state, bool only_checked) {
  std::string text = done.made ? "The backup of " + format_local_time(*done.made) : "The backup";
  text += done.unfinished_jobs
              ? fmt::format(" is sound, and has {}.\n", counted(*done.unfinished_jobs, "unfinished job"))
              : " is sound.\n";
  if (only_checked) return text;
  text += fmt::format("It is now in {}.\n", printable(state.string()));
  if (!done.replaced.empty())
    text += fmt::format("What was there is kept as {}.\n", printable(done.replaced.string()));
  if (std::error_code ignored;
      !done.replaced.empty() && fs::exists(done.replaced / db::pair_file_name, ignored))
    text +=
        "It no longer has a standby. Stop the other scheduler before you start this one, or both may "
        "serve.\n";
  const db::Salvage& later = done.salvage;
  for (const auto& [count, what] : {std::pair{later.ended_jobs, "job that ended"},
                                    {later.revocations, "revocation"},
                                    {later.rotations, "key rotation"}}) {
    if (count > 0) text += fmt::format("Kept from after the backup: each {} ({}).\n", what, count);
  }
  if (later.lost_jobs > 0)
    text += fmt::format("Lost: {} submitted after the backup.\n", counted(later.lost_jobs, "job"));
  return text + "Start the service again.\n";
}

}  // namespace

void add_backup(Session& session) {
  struct Options {
    std::string target;
    std::string state;
  };
  const auto options = std::make_shared<Options>();
  session
      .command("backup",
               "Copy a running service's state; run it on that machine, as root or the service's user")
      .argument("FOLDER", options->target, "A new folder")
      .option("--state-dir", "DIR", options->state,
              "The state folder of an agent or a scheduler (default: the scheduler's)")
      .example("sudo blomers backup /var/backups/blomers-monday")
      .action([options, &session] {
        fs::path state = options->state;
        if (state.empty())
          state = fs::path(required_member<std::string>(session.scheduler().call("service.info"),
                                                        "control_socket"))
                      .parent_path();
        int files = 0;
        try {
          files = back_up(state, options->target);
        } catch (const db::StoreError& error) {
          if (error.fault() != db::StoreFault::damaged) throw;
          throw Error(
              fmt::format("{}. No backup was made. Keep the earlier ones: stop the service, and give the "
                          "latest to \"blomers restore\"",
                          error.what()));
        }
        if (!session.print_if_json({{"from", state}, {"to", options->target}, {"files", files}})) {
          fmt::print("Copied {} to {}.\n", printable(state.string()), printable(options->target));
        }
        return ExitStatus::done;
      });
}

void add_restore(Session& session) {
  struct Options {
    std::string backup;
    std::string state;
    bool check = false;
  };
  const auto options = std::make_shared<Options>();
  session.command("restore", "Check a backup and put it in place; stop the service first")
      .argument("FOLDER", options->backup, "What \"blomers backup\" made")
      .option("--state-dir", "DIR", options->state, "The service's state folder (default: its usual one)")
      .flag("--check", options->check, "Only check the backup")
      .example("sudo blomers restore /var/backups/blomers-monday")
      .action([options, &session] {
        const fs::path state = options->state.empty() ? default_state_folder(service_of(options->backup))
                                                      : fs::path(options->state);
        const Restoration done =
            options->check ? check_backup(options->backup) : restore(options->backup, state);
        Json result{{"from", options->backup}};
        if (done.made) result["made"] = unix_seconds(*done.made);
        if (done.unfinished_jobs) result["unfinished_jobs"] = *done.unfinished_jobs;
        if (!done.replaced.empty()) result["replaced"] = done.replaced;
        if (!options->check) {
          result.update({{"to", state},
                         {"ended_jobs", done.salvage.ended_jobs},
                         {"lost_jobs", done.salvage.lost_jobs},
                         {"revocations", done.salvage.revocations},
                         {"rotations", done.salvage.rotations}});
        }
        if (!session.print_if_json(result)) fmt::print("{}", restoration_text(done, state, options->check));
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
