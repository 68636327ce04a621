// Where a command's plan goes: to the terminal, to standard output in some format, or into files.
#pragma once

#include <string>
#include <vector>

#include "cli/client/session.hpp"
#include "planner/model/conversion/plan_record.hpp"

namespace blomers::cli {

class PlanOutput {
 public:
  /// Declares --as and --export. The object must stay where it is from then on.
  void declare(const Command& command);

  /// Refuses options that cannot work, before any time is spent. An export never replaces one of `inputs`.
  void check(const Session& session, const std::vector<std::string>& inputs = {}) const;

  /// For the call that asks a scheduler for the plan. One that is only drawn need not have every task.
  Json hints(const Session& session) const;

  /// Writes the files of --export.
  void save(const model::PlanRecord& plan) const;

  /// Saves, and prints the plan as --json or --as say, or else as a chart. With --json, `json` is
  /// printed in its place if it is given.
  void deliver(const model::PlanRecord& plan, const Session& session, const Json* json = nullptr) const;

  /// How long `deliver` is likely to take for a plan of this size.
  Seconds likely_time(std::size_t tasks) const;

  using Writer = std::string (*)(const model::PlanRecord&);

 private:
  Writer printer_ = nullptr;
  std::vector<std::string> files_;
};

}  // namespace blomers::cli
