// A job file as it goes to the scheduler: read as "blomers submit" would read it in the file's folder.
#pragma once

#include <QStringList>
#include <memory>

#include "core/clock.hpp"
#include "core/json_fwd.hpp"
#include "gui/model/jobs/job_form.hpp"

namespace blomers::gui {

struct JobFile {
  std::shared_ptr<const Json> params;  ///< its name, and its text or jobs
  std::string folder;                  ///< in which their commands start
  std::string key;                     ///< idempotency key: a second submission queues nothing
  QStringList notes;                   ///< the importer's warnings
};

/// Reads the files that it names too, so it may be slow. Throws an Error with the file, line and cause.
JobFile read_job_file(const QString& path, Timestamp now);

/// The same for the job of a form, which may share its name with another. It looks for the files of a sweep.
JobFile read_job_form(FormFields fields, Timestamp now);

}  // namespace blomers::gui
