#include "scheduler/federation/shared_search.hpp"

#include <algorithm>
#include <condition_variable>

#include "core/json.hpp"
#include "core/log.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "scheduler/federation/joint_search/joint_search.hpp"

namespace blomers::federation {
namespace {

/// A smaller plan is solved sooner than it is sent, and a larger one is not sent within a round.
constexpr std::size_t min_tasks_shared = 50;
constexpr std::size_t max_tasks_shared = 20'000;
constexpr Seconds max_search_span{5};
/// The share of a round that a helper searches; the rest allows for the round trip.
constexpr double share_lent = 0.6;

/// Passes the helpers' plans from the event loop to the search's thread.
class PlanCollector {
 public:
  explicit PlanCollector(std::size_t awaited) : awaited_(awaited) {}

  void add(std::string plan) {
    const std::scoped_lock lock(mutex_);
    if (!plan.empty()) plans_.push_back(std::move(plan));
    --awaited_;
    added_.notify_one();
  }

  /// Waits until all helpers have answered or the request stops.
  std::vector<std::string> collect(const model::Request& request) {
    std::unique_lock lock(mutex_);
    while (awaited_ > 0 && !request.stopped()) added_.wait_for(lock, Seconds{0.01});
    return std::exchange(plans_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  std::size_t awaited_;
  std::vector<std::string> plans_;
};

}  // namespace

SharedSearch::SharedSearch(wire::EventLoop& loop, const Clock& clock, const SchedulerFacade& scheduler,
                           InboundLinks& inbound, OutboundLinks& outbound, LiveSite& site)
    : loop_(loop), clock_(clock), scheduler_(scheduler), outbound_(outbound), site_(site) {
  inbound.add("sites.search", "problem seconds seed",
              [this](const Contact&, const wire::Call& call) { lend(call); });
}

void SharedSearch::lend(const wire::Call& call) {
  const std::optional<int> threads = scheduler_.idle_threads();
  if (!enabled_ || lending_ || !threads)
    throw wire::RpcError(wire::Fault::unavailable, "this site has no time to lend");
  const Seconds span =
      std::clamp(Seconds{required_member<double>(call.params(), "seconds")}, Seconds{0}, max_search_span);
  model::Request request{.seed = required_member<std::uint64_t>(call.params(), "seed"), .threads = *threads};
  interrupted_ = std::make_shared<std::atomic<bool>>(false);
  lending_ = worker_.submit([this, call, request, until = clock_.monotonic() + span,
                             needed = interrupted_](const std::stop_token& stop) mutable {
    lower_thread_priority();
    request.stop = planner::stop_on_any({planner::stop_at(clock_, until), planner::stop_when_set(*needed),
                                         [&stop] { return stop.stop_requested() ? 1.0 : 0.0; }});
    std::string plan;
    call.attempt(
        [&] { plan = search_for_other(required_member<std::string>(call.params(), "problem"), request); });
    // Replies from the loop, or the next request could find `lending_` still set.
    loop_.post([this, call, plan = std::move(plan)] {
      lending_ = false;
      tally_.lent += plan.empty() ? 0 : 1;
      call.reply({{"plan", plan}});
    });
  });
}

queue::Search SharedSearch::search_for_round(Seconds span) {
  const std::vector<Contact> helpers = site_->overlay().neighbour_contacts();
  if (!enabled_ || helpers.empty()) return {};
  // On the search's thread, which touches this object only through the loop.
  return [this, &loop = loop_, helpers, span](const model::Problem& problem, const model::Request& request) {
    if (problem.tasks.size() < min_tasks_shared || problem.tasks.size() > max_tasks_shared)
      return planner::plan(problem, request);
    const auto collector = std::make_shared<PlanCollector>(helpers.size());
    loop.post([this, helpers, span, collector, seed = request.seed,
               text = pack_problem(problem, request.earlier)] {
      Random random(seed);
      for (const Contact& helper : helpers) {
        outbound_.ask(helper, "sites.search",
                      {{"problem", text}, {"seconds", span.count() * share_lent}, {"seed", random.next()}},
                      span, [collector](Json& result, const std::optional<wire::RpcError>&) {
                        const Json& plan = member(result, "plan");
                        collector->add(plan.is_string() ? plan.get<std::string>() : "");
                      });
      }
    });
    model::Plan own = planner::plan(problem, request);
    Choice choice = choose_plan(problem, std::move(own), collector->collect(request));
    loop.post([this, valid = choice.valid, foreign = choice.foreign] {
      tally_.received += valid;
      tally_.adopted += foreign ? 1 : 0;
    });
    return std::move(choice.plan);
  };
}

}  // namespace blomers::federation
