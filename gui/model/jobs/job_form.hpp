// Turns the fields of the job forms into the fields of a JSON job file, and back.
#pragma once

#include <QMap>
#include <QString>

#include "core/json_fwd.hpp"
#include "planner/model/job.hpp"

namespace blomers::gui {

/// What the user has typed, by the field's name in a job file. An empty text stands for the default.
using FormFields = QMap<QString, QString>;

/// Those of a job, or of a task, that can be changed after it has been submitted.
FormFields fields_of(const model::Job& job);
FormFields fields_of(const model::Task& task);

// Each throws an InputError.

/// A job of one task. Besides those above, the fields are "command", "directory" and "sweep". A sweep is a
/// number of copies, or like "X=1..9; Y=a b c; F=*.png; runs.csv". Needs are separated by semicolons too.
Json job_from_form(const FormFields& fields, Timestamp now);

/// A JSON merge patch for a job or a task, of the fields that differ.
Json changes_between(const FormFields& before, const FormFields& after, Timestamp now);

}  // namespace blomers::gui
