// Turns a device's answers to one rule into rows of shares and sizes.
#pragma once

#include <string>
#include <vector>

#include "reports/values.hpp"
#include "subagents/devices/profiles/choice.hpp"

namespace blomers::snmp {

/// A processor, a pool of memory or a file system.
struct ProfileRow {
  std::string name;
  double used = 0;          ///< from 0 to 1
  reports::Size total;      ///< above 0
  reports::Size available;  ///< given with `total`
};

/// Leaves out the rows whose numbers are missing or impossible.
std::vector<ProfileRow> read_rows(const ChosenRule& chosen, const Answers& answers);

}  // namespace blomers::snmp
