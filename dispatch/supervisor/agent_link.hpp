// A supervisor's connection to its node's agent: it asks for permits to start, and reports on its tasks.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "protocol/orders/order.hpp"
#include "protocol/orders/task_report.hpp"
#include "wire/link.hpp"

namespace blomers::dispatch {

/// What the node's owner wants of a task.
enum class Restraint {
  none,
  freeze,
  vacate,  ///< stop it if it is restartable, and else freeze it
};

/// An agent that is missing, old or hung delays a task by a second at most.
class AgentLink {
 public:
  /// None is called from within a call of ours.
  struct Events {
    std::function<void(const std::string& stem, bool permitted)> answered;
    std::function<bool(const std::string& stem)> stop;  ///< false if there is no such task
    std::function<void()> restraints_changed;
  };

  AgentLink(wire::EventLoop& loop, const std::string& socket, Events events);

  /// `order` must name an agent. False if it is known not to answer.
  bool ask_permit(const orders::Order& order);
  /// Gives back a permit that will not be used.
  void withdraw(const std::string& stem);
  void report(orders::TaskReport report);
  /// Sends the reports that are waiting to share a call.
  void flush();
  /// Whether it is worth staying for the agent to learn of an end.
  bool has_unsent() const;
  /// For a task whose order names this epoch. What the agent said last holds while it is away.
  Restraint restraint_for(std::string_view epoch) const;

 private:
  struct Question {
    std::string stem;
    orders::AgentAddress agent;
  };

  void on_opened();
  void on_down();
  void report_soon(Seconds delay);
  void send();
  void on_answer(const Json& result, bool failed);
  void stop_waiting();
  void take_restraints(const Json& message);

  Events events_;
  std::map<std::string, orders::TaskReport> tasks_;  ///< that run, or whose ends it has not acknowledged
  std::set<std::string> changed_;
  std::vector<std::string> ends_sent_;
  std::deque<Question> questions_;  ///< not yet sent
  std::set<std::string> asked_;     ///< sent, and still awaited
  std::vector<std::string> withdrawn_;
  std::map<std::string, Restraint> restraints_;  ///< by what the epochs that it binds begin with
  bool reports_due_ = false;
  bool calling_ = false;
  bool responsive_ = true;
  std::optional<Instant> last_answer_;
  wire::Timer send_;
  wire::Timer batch_;
  wire::Timer patience_;
  wire::Methods methods_;
  wire::Link link_;
};

/// `order` must name an agent. `has_files` says that files of its work folder are still to be fetched.
orders::TaskReport report_on(const orders::Order& order, orders::Status status, pid_t root, bool has_files);

}  // namespace blomers::dispatch
