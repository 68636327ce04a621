// What a user can do to a job or to some of its tasks, for menus, buttons and shortcuts alike.
#pragma once

#include "gui/views/view_context.hpp"

namespace blomers::gui {

enum class JobChange { hold, release, retry, restart, cancel, modify, dispatch };

/// With no `tasks`, for the whole job.
Action job_action(ViewContext& context, JobChange change, const QueuedJob& job,
                  const QStringList& tasks = {});
/// Those that make sense for a job in its present state.
std::vector<JobChange> changes_for(const QueuedJob& job);

/// Opens the form for a job.
Action new_job_action(ViewContext& context);

void add_job_actions(ViewContext& context, QMenu& menu, const QueuedJob& job);
/// `state` is that of all the `tasks`, as a TaskRun has it.
void add_task_actions(ViewContext& context, QMenu& menu, const QueuedJob& job, const QStringList& tasks,
                      const QString& state);

}  // namespace blomers::gui
