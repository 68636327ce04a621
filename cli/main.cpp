#include "cli/commands/admin/commands.hpp"
#include "cli/commands/commands.hpp"
#include "cli/slurm/commands/entry.hpp"
#include "dispatch/engines/drmaa/drmaa_helper.hpp"
#include "dispatch/supervisor/entry.hpp"
#include "dispatch/supervisor/messages.hpp"

int main(int argc, char** argv) {
  if (argc > 1 && argv[1] == blomers::dispatch::supervisor_flag)
    return blomers::dispatch::supervisor_main({argv + 2, argv + argc});
  if (const auto status = blomers::slurm::run_by_name(argc, argv)) return *status;
  if (argc > 1 && argv[1] == blomers::dispatch::drmaa_helper_flag)
    return blomers::dispatch::drmaa_helper_main();
  using namespace blomers::cli;
  blomers::CommandLine line("blomers", "Plans and runs jobs on what a pool of machines has free.");
  line.root()
      .example("blomers run -- python3 -V")
      .example("blomers run --files F='*.txt' -c 'wc -l \"$F\"'")
      .example("blomers submit jobs.xml && blomers jobs");
  Session session(line.root());

  // Submitting and running.
  add_run(session);
  add_submit(session);
  add_shell(session);
  add_dispatch(session);

  // Following and changing jobs.
  add_jobs(session);
  add_logs(session);
  add_wait(session);
  add_explain(session);
  add_hold(session);
  add_modify(session);
  add_cancel(session);
  add_retry(session);
  add_clean(session);
  add_usage(session);

  // Planning.
  add_schedule(session);
  add_plan(session);

  // Measuring.
  add_nodes(session);
  add_devices(session);
  add_report(session);
  add_forecast(session);
  add_alerts(session);
  add_silence(session);

  // This machine's owner.
  add_pause(session);

  // Administering.
  add_doctor(session);
  add_configure(session);
  add_invite(session);
  add_join(session);
  add_tokens(session);
  add_authority(session);
  add_audit(session);
  add_backup(session);
  add_restore(session);
  add_standby(session);
  add_promote(session);

  // Other sites.
  add_sites(session);
  add_find(session);

  // Experimenting.
  add_load(session);
  add_simulate(session);

  return line.run(argc, argv);
}
