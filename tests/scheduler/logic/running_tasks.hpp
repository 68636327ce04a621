// A fixture: the scheduler in virtual time, with the test in the place of dispatchers and supervisors.
#pragma once

#include <deque>

#include "subagents/tasks/task_table.hpp"
#include "tests/scheduler/logic/virtual_scheduler.hpp"

namespace blomers::service {

using orders::Outcome;

class RunningTasks : public VirtualScheduler {
 protected:
  struct Attached {
    SessionId session = 0;
    OrderBatch received;
    bool hung_up = false;
    std::unique_ptr<wire::Executor::Timer> renewal;

    /// As a stopped process or a sleeping laptop does.
    void fall_silent() const { renewal->cancel(); }
  };

  /// An agent's real table, with a slow connection to the scheduler.
  struct Agent {
    std::string address;
    agent::TaskTable table;
    std::vector<std::string> stopped;
  };

  /// By default it serves all of ann's jobs, and holds no lease.
  Attached& attach(Dispatcher dispatcher = {}) {
    Attached& attached = attached_.emplace_back();
    if (dispatcher.user.empty()) dispatcher.user = "ann";
    if (dispatcher.claimant.empty()) dispatcher.claimant = "1 laptop ssh";
    dispatcher.all_jobs = dispatcher.jobs.empty();
    dispatcher.send = [&all = attached.received](const OrderBatch& batch) {
      all.orders.insert(all.orders.end(), batch.orders.begin(), batch.orders.end());
      all.ended.insert(all.ended.end(), batch.ended.begin(), batch.ended.end());
    };
    dispatcher.hang_up = [&attached] { attached.hung_up = true; };
    attached.renewal = time_.make_timer([this, &attached] {
      execution().renew(attached.session);
      attached.renewal->start(2s);
    });
    if (dispatcher.leases) attached.renewal->start(2s);
    attached.session = execution().attach(std::move(dispatcher));
    return attached;
  }

  Attached& attach_with_lease(Dispatcher dispatcher = {}) {
    dispatcher.leases = true;
    return attach(std::move(dispatcher));
  }

  /// Throws if none comes.
  orders::Order next_order(Attached& dispatcher) {
    std::vector<orders::Order>& orders = dispatcher.received.orders;
    time_.run_until([&] { return !orders.empty(); });
    orders::Order first = orders.at(0);
    orders.erase(orders.begin());
    holders_[first.stem()] = dispatcher.session;
    return first;
  }

  /// From the dispatcher that was last seen to get the order.
  void report(const orders::Order& order, const orders::Status& status, const std::string& user = "ann") {
    report_from(holders_[order.stem()], order, status, user);
  }

  void report_from(SessionId session, const orders::Order& order, const orders::Status& status,
                   const std::string& user = "ann") {
    bool saved = false;
    execution().report(user, session, {{order.stem(), status}}, [&] { saved = true; });
    ASSERT_TRUE(time_.run_until([&] { return saved; }));
  }

  static orders::Status exited(int status) { return {.outcome = Outcome::exited, .exit = status}; }

  queue::JobId submit_command(const std::string& name, const std::string& task = "",
                              const std::string& job = "", const std::string& user = "ann") {
    return submit("<job name='" + name + "' " + job + "><task name='t' " + task +
                      "><command>true</command></task></job>",
                  user);
  }

  /// A new process, which knows no task.
  Agent& start_agent(const std::string& node = "n1") {
    Agent& agent =
        agents_.emplace_back(Agent{node + ":7470", agent::TaskTable(std::to_string(agents_.size()))});
    connect(agent);
    return agent;
  }

  void connect(Agent& agent) {
    agent.table.watch("s");
    const auto revoke = [this, &agent](const std::vector<NodeAgent::Revocation>& asked,
                                       const NodeAgent::OnRevoked& answer) {
      std::vector<std::string> revoked;
      for (const auto& [name, epoch] : asked) {
        if (agent.table.revoke({"s", name.user, name.stem}, epoch)) revoked.push_back(name.stem);
      }
      answers_.push_back(
          time_.make_timer([answer, revoked, epoch = agent.table.epoch("s")] { answer(revoked, epoch); }));
      answers_.back()->start(0.1s);
    };
    execution().agents().attach(agent.address,
                                {"/run/agent.sock", agent.table.epoch("s"), revoke,
                                 [&agent](const AttemptName& name) { agent.stopped.push_back(name.stem); }});
  }

  static bool ask_permit(Agent& agent, const orders::Order& order) {
    return agent.table.permit({"s", order.agent.value().user, order.stem()}, order.agent.value().epoch, 1);
  }

  void agent_says(const Agent& agent, const orders::Order& order, Presence presence,
                  std::optional<orders::TaskReport> report, const std::string& user = "ann") {
    if (report) report->status.started = time_.utc();
    execution().report_from_agent(agent.address, {{{user, order.stem()}, presence, std::move(report)}},
                                  [](const auto&) {});
  }

  /// As a supervisor does: gets the permit, and reports.
  void start_task(Agent& agent, const orders::Order& order) {
    ASSERT_TRUE(ask_permit(agent, order));
    agent_says(agent, order, Presence::running, orders::TaskReport{}, order.agent.value().user);
  }

  void end_task(const Agent& agent, const orders::Order& order,
                orders::TaskReport report = {.status = exited(0)}) {
    agent_says(agent, order, Presence::gone, std::move(report), order.agent.value().user);
  }

  /// How long it takes until the dispatcher has an order; 10 minutes if none comes.
  Seconds wait_for_order(const Attached& dispatcher) {
    const Instant begun = time_.monotonic();
    time_.run_until([&] { return !dispatcher.received.orders.empty(); });
    return time_.monotonic() - begun;
  }

  std::deque<Attached> attached_;
  std::deque<Agent> agents_;
  std::vector<std::unique_ptr<wire::Executor::Timer>> answers_;
  std::map<std::string, SessionId> holders_;
};

}  // namespace blomers::service
