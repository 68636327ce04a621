// A report: one sample of one resource of one node, which never changes once it is shared.
#pragma once

#include <memory>
#include <string>
#include <variant>

#include "core/clock.hpp"
#include "reports/summary.hpp"
#include "reports/values.hpp"

namespace blomers::reports {

using Values = std::variant<std::monostate, Cpu, Memory, Network, Storage, Software, Watch, Statsd, Gpus,
                            Processes, System>;

/// What a source found.
struct Reading {
  Values values;
  Status status = Status::ok;
  std::string error;  ///< why the status is not ok, for people; never holds a secret
};

/// How the subagent that makes a report is doing.
struct Health {
  std::uint64_t samples = 0;
  std::uint64_t failures = 0;
  Seconds duration{};  ///< what the latest sample took
};

struct Report : Reading {
  Resource resource = Resource::cpu;
  Timestamp time;      ///< when the values were measured
  Seconds interval{};  ///< until the next sample
  Health health;
  std::optional<Summary> recent;  ///< of the use of processors, or of available memory

  /// The values, if there are any of this kind: `report.get<Cpu>()`.
  template <class Kind>
  const Kind* get() const {
    return std::get_if<Kind>(&values);
  }
};

using SharedReport = std::shared_ptr<const Report>;

/// A node's latest reports; null for a resource that is not served.
using Snapshot = PerResource<SharedReport>;

struct NodeIdentity {
  std::string id;
  std::string name;
  std::string site;
};

}  // namespace blomers::reports
