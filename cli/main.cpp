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
  blomers::CommandLine line("blomers", "Asks what a pool of machines has free, and plans work onto it.");
  line.root().example("blomers nodes").example("blomers submit jobs.xml && blomers schedule");
  Session session(line.root());
  // Measuring.
  add_nodes(session);
  add_devices(session);
  add_report(session);
  add_alerts(session);
  add_silence(session);
  add_forecast(session);

  // Planning.
  add_plan(session);
  add_explain(session);

  // The queue.
  add_submit(session);
  add_jobs(session);
  add_usage(session);
  add_schedule(session);
  add_modify(session);
  add_cancel(session);

  // Running.
  add_run(session);
  add_shell(session);
  add_dispatch(session);
  add_logs(session);
  add_wait(session);
  add_hold(session);
  add_retry(session);
  add_clean(session);

  // This machine's owner.
  add_pause(session);

  // Experimenting.
  add_load(session);
  add_simulate(session);

  // Other sites.
  add_sites(session);
  add_find(session);

  // Administering.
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
  add_doctor(session);

  return line.run(argc, argv);
}
