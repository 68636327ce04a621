// Receives a subagent's reports, rows, statistics and events.
#pragma once

#include "reports/event.hpp"
#include "reports/statistics.hpp"

namespace blomers::subagents {

/// Called from every sampling thread, so it must be thread-safe and never wait for a disk or a socket.
class ReportSink {
 public:
  virtual ~ReportSink() = default;

  /// Not called for a software report that repeats the one before.
  virtual void on_report(const reports::NodeIdentity& node, const reports::SharedReport& report) = 0;
  virtual void on_row(const reports::NodeIdentity& node, reports::Resource resource,
                      const reports::Row& row) = 0;
  virtual void on_statistics(const reports::NodeIdentity& node,
                             std::shared_ptr<const reports::StatisticalReport> report) = 0;
  virtual void on_event(const reports::NodeIdentity& node, const reports::Event& event) = 0;
};

}  // namespace blomers::subagents
