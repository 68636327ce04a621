// A plan for spreadsheets, other programs and the eye.
#pragma once

#include <string>

#include "planner/model/conversion/plan_record.hpp"

namespace blomers::formats {

/// A row for each task, placed or not. A name that a spreadsheet would take for a formula gets a
/// leading apostrophe.
std::string plan_csv(const model::PlanRecord& plan);

/// The fields of the JSON form, as schemas/plan.xsd describes them.
std::string plan_xml(const model::PlanRecord& plan);

/// A Gantt chart: a band for each node, in which a task is as high as its share of the cores.
std::string plan_svg(const model::PlanRecord& plan);

}  // namespace blomers::formats
