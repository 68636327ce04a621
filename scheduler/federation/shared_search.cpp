#include "scheduler/federation/shared_search.hpp"

#include <algorithm>
#include <condition_variable>

#include "core/json.hpp"
#include "core/log.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "scheduler/federation/joint_search/joint_search.hpp"

namespace blomers::service {
namespace {

/// A smaller plan is solved sooner than it is sent, and a larger one is not sent within a round.
constexpr std::size_t fewest_tasks_shared = 50;
constexpr std::size_t most_tasks_shared = 20'000;
constexpr Seconds longest_loan{5};
/// Of a round, which leaves time for the way there and back.
constexpr double share_lent = 0.6;

/// The allies' answers, on their way from the loop to the search's thread.
class Harbour {
 public:
  explicit Harbour(std::size_t awaited) : awaited_(awaited) {}

  void land(std::string plan) {
    const std::scoped_lock lock(mutex_);
    if (!plan.empty()) plans_.push_back(std::move(plan));
    --awaited_;
    landed_.notify_one();
  }

  /// Those that have come by the time that the request stops.
  std::vector<std::string> collect(const model::Request& request) {
    std::unique_lock lock(mutex_);
    while (awaited_ > 0 && !request.stopped()) landed_.wait_for(lock, Seconds{0.01});
    return std::exchange(plans_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable landed_;
  std::size_t awaited_;
  std::vector<std::string> plans_;
};

}  // namespace

SharedSearch::SharedSearch(const SchedulerParts& parts, InboundLinks& border, OutboundLinks& outbound,
                           LiveSite& site)
    : at_(parts), outbound_(outbound), site_(site) {
  border.add("sites.search", "problem seconds seed",
             [this](const federation::Contact&, const wire::Call& call) { lend(call); });
  at_.planning.search_with(std::bind_front(&SharedSearch::search_for_round, this));
  at_.jobs.observe([this] {
    if (needed_here_) *needed_here_ = true;
  });
}

void SharedSearch::lend(const wire::Call& call) {
  if (!willing_ || lending_ || at_.planning.searching())
    throw wire::RpcError(wire::Fault::unavailable, "this site has no time to lend");
  const Seconds span =
      std::clamp(Seconds{required_member<double>(call.params(), "seconds")}, Seconds{0}, longest_loan);
  model::Request request{.seed = required_member<std::uint64_t>(call.params(), "seed"),
                         .threads = at_.planning.settings().threads};
  needed_here_ = std::make_shared<std::atomic<bool>>(false);
  lending_ = loans_.submit([this, call, request, until = at_.clock.monotonic() + span,
                            needed = needed_here_](const std::stop_token& stop) mutable {
    lower_thread_priority();
    request.stop = planner::stop_on_any({planner::stop_at(at_.clock, until), planner::stop_when_set(*needed),
                                         [&stop] { return stop.stop_requested() ? 1.0 : 0.0; }});
    std::string plan;
    call.attempt([&] {
      plan = federation::search_for_other(required_member<std::string>(call.params(), "problem"), request);
    });
    // The answer waits for the loop, or the next request could find this site still busy.
    at_.loop.post([this, call, plan = std::move(plan)] {
      lending_ = false;
      tally_.lent += plan.empty() ? 0 : 1;
      call.reply({{"plan", plan}});
    });
  });
}

queue::Search SharedSearch::search_for_round(Seconds span) {
  std::vector<federation::Contact> allies;
  for (const federation::Overlay::Neighbour& neighbour : site_->overlay().neighbours())
    allies.push_back(neighbour.contact);
  if (!willing_ || allies.empty()) return {};
  // On the search's thread, which touches this object only through the loop.
  return [this, &loop = at_.loop, allies, span](const model::Problem& problem,
                                                const model::Request& request) {
    if (problem.tasks.size() < fewest_tasks_shared || problem.tasks.size() > most_tasks_shared)
      return planner::plan(problem, request);
    const auto harbour = std::make_shared<Harbour>(allies.size());
    loop.post([this, allies, span, harbour, seed = request.seed,
               text = federation::pack_problem(problem, request.earlier)] {
      Random random(seed);
      for (const federation::Contact& ally : allies) {
        outbound_.ask(ally, "sites.search",
                      {{"problem", text}, {"seconds", span.count() * share_lent}, {"seed", random.next()}},
                      span, [harbour](Json& result, const std::optional<wire::RpcError>&) {
                        const Json& plan = member(result, "plan");
                        harbour->land(plan.is_string() ? plan.get<std::string>() : "");
                      });
      }
    });
    model::Plan own = planner::plan(problem, request);
    federation::Choice choice = federation::choose_plan(problem, std::move(own), harbour->collect(request));
    loop.post([this, valid = choice.valid, foreign = choice.foreign] {
      tally_.received += valid;
      tally_.adopted += foreign ? 1 : 0;
    });
    return std::move(choice.plan);
  };
}

}  // namespace blomers::service
