// Jobs, as jobs.list gives them, for a terminal.
#pragma once

#include <optional>
#include <string>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json_fwd.hpp"

namespace blomers::cli {

/// Takes entries of jobs.list, a page at a time. Notes under it explain its remarks.
class JobTable {
 public:
  JobTable();
  void add(const Json& jobs);
  void add_at_top(const Json& jobs);
  std::string to_string() const;

 private:
  struct Owned {
    std::string job;
    std::string user;
  };

  Table table_;
  std::optional<Owned> undispatched_;  ///< placeholders, if there are several
  std::optional<Timestamp> backup_;
  bool needs_explaining_ = false;
};

std::string job_table(const Json& jobs);

}  // namespace blomers::cli
