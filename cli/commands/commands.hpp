// The commands of blomers, but for those in admin/. Each file declares its own options and action.
#pragma once

#include "cli/client/session.hpp"

namespace blomers::cli {

// Measuring.
void add_nodes(Session& session);
void add_report(Session& session);
void add_alerts(Session& session);
void add_alert_rules(Session& session, const Command& alerts);
void add_silence(Session& session);
void add_forecast(Session& session);

// Planning.
void add_plan(Session& session);
void add_explain(Session& session);

// The queue.
void add_submit(Session& session);
void add_jobs(Session& session);
void add_usage(Session& session);
void add_schedule(Session& session);
void add_modify(Session& session);
void add_cancel(Session& session);

// Running.
void add_run(Session& session);
void add_shell(Session& session);
void add_dispatch(Session& session);
void add_logs(Session& session);
void add_wait(Session& session);
void add_hold(Session& session);
void add_retry(Session& session);
void add_clean(Session& session);

// This machine's owner.
void add_pause(Session& session);

// Experimenting.
void add_load(Session& session);
void add_simulate(Session& session);

// Other sites.
void add_sites(Session& session);
void add_find(Session& session);

}  // namespace blomers::cli
