// A plan as a Gantt chart for a terminal.
#pragma once

#include <string>

#include "planner/model/conversion/plan_record.hpp"

namespace blomers::cli {

struct GanttStyle {
  int columns = 100;
  bool colour = false;
};

/// The width of standard output, with colour if it is a terminal and NO_COLOR is not set.
GanttStyle terminal_style();

/// A summary line, the chart, a table of the jobs, and what is unplaced with its reasons.
std::string draw_plan(const model::PlanRecord& plan, GanttStyle style = terminal_style());

}  // namespace blomers::cli
