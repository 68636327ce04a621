// The forms in which a job is written and modified.
#pragma once

#include "gui/views/view_context.hpp"

namespace blomers::gui {

/// It shows the job's expected end while it is being written, and opens the job's page once it is submitted.
void open_new_job_form(ViewContext& context);

/// `task` is the one whose requests are shown first, and may be empty. A job that has ended is retried with
/// the changes.
void open_modify_form(ViewContext& context, const QueuedJob& job, const QString& task);

}  // namespace blomers::gui
