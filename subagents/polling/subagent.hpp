// One resource of one node: makes reports of its readings, and keeps its clock, health and statistics.
#pragma once

#include <mutex>

#include "reports/event_detector.hpp"
#include "reports/latest.hpp"
#include "subagents/polling/adaptive_interval.hpp"
#include "subagents/polling/control.hpp"
#include "subagents/polling/feed.hpp"
#include "subagents/polling/report_sink.hpp"

namespace blomers::subagents {

/// Everything referred to must outlive the subagent.
struct SubagentContext {
  const reports::NodeIdentity& node;
  reports::LatestReports& latest;
  ReportSink& sink;
  const Clock& clock;
};

/// Safe to call from any thread. It is the same whether a kernel or a device feeds it.
class Subagent final : public Feed {
 public:
  /// A reading that is later than its interval by more than `grace` makes the report stale.
  Subagent(reports::Resource resource, SubagentContext context, Seconds grace);

  /// A subagent starts disabled. True if its polling changed, so that a sample is now due.
  bool configure(const SubagentSettings& settings, std::size_t samples_per_report);

  Seconds deliver(reports::Reading reading, Seconds duration) override;
  void hurry() override;

  /// Marks the report stale if its source hangs. So it must be called from another thread.
  void mark_stale_if_late();

  /// The latest statistical report; before the first, one of the samples so far; null with none.
  std::shared_ptr<const reports::StatisticalReport> statistics() const;

 private:
  void measure(reports::Report& report, Seconds weight);
  void publish(reports::Report report);

  const reports::Resource resource_;
  const SubagentContext context_;
  const Seconds grace_;

  mutable std::mutex mutex_;
  SubagentSettings settings_{.enabled = false};
  std::size_t samples_per_report_ = 1;
  AdaptiveInterval adaptive_{PollingSettings{}};
  reports::Health health_;
  Instant due_;
  std::optional<Instant> measured_;  ///< when the previous reading came, if it was ok

  reports::RowBuilder rows_;
  reports::SampleRun run_;
  reports::RecentWindow recent_;
  reports::EventDetector events_;
  std::shared_ptr<const reports::StatisticalReport> statistics_;
};

}  // namespace blomers::subagents
