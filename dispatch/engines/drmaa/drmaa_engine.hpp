// Runs each attempt as a job of Grid Engine, PBS, LSF or HTCondor, through the site's DRMAA library.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/json_fwd.hpp"
#include "dispatch/engines/batch/batch_attempt.hpp"
#include "dispatch/engines/child.hpp"
#include "dispatch/engines/drmaa/drmaa_settings.hpp"

namespace blomers::dispatch {

/// The nodes must see the spool. It holds an attempt's script, "7.sh", and its job's ID, "7.job", until the
/// end. DRMAA cannot find a job by its name, so one whose ID was lost is submitted again: only one can claim
/// the record.
class DrmaaEngine final : public Engine {
 public:
  /// Throws an InputError if no library is named.
  DrmaaEngine(wire::EventLoop& loop, Spool spool, DrmaaSettings settings);

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;

 private:
  struct Attempt : BatchAttempt {
    std::string job;  ///< its ID; empty until it is submitted
    bool asking = false;
    Instant next_question;
  };

  void step();
  void advance(Attempt& attempt, Instant now);
  void send_stop(Attempt& attempt);
  void submit(Attempt& attempt);
  void ask(Attempt& attempt, const Json& request);
  void on_line(std::string_view line);
  void on_submitted(Attempt& attempt, const Json& answer);
  void on_gone(Attempt& attempt, const std::string& remark);
  bool withdraw(Attempt& attempt, const Status& status);
  void clean_up(const Attempt& attempt);

  void start_helper();
  void on_helper_exit(const std::string& errors);

  wire::EventLoop& loop_;
  Spool spool_;
  DrmaaSettings settings_;
  std::map<std::string, Attempt> attempts_;  ///< by stem
  std::optional<Child> helper_;
  std::string system_;  ///< its name; empty until the helper has a session
  bool ever_connected_ = false;
  Instant next_helper_;
  wire::Timer step_;
};

}  // namespace blomers::dispatch
