#include "scheduler/federation/federation.hpp"

#include <algorithm>
#include <random>

#include "core/json.hpp"
#include "core/log.hpp"
#include "scheduler/federation/delegation/delegated_jobs.hpp"
#include "scheduler/federation/delegation/hosted_job_methods.hpp"
#include "scheduler/federation/delegation/shape.hpp"
#include "scheduler/federation/directory.hpp"
#include "scheduler/federation/joining.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "scheduler/federation/shared_search.hpp"

namespace blomers::federation {
namespace {

/// A promised end allows for the job's transfer, and for estimates that are a little short.
constexpr Seconds transfer_time{10};
constexpr double overrun_allowed = 1.1;

tls::KeyPair stored_authority(db::Database& database) {
  auto [private_key, certificate] = db::GrantStore(database).authority().value();
  return {std::move(private_key), std::move(certificate)};
}

Random unrepeatable_random() {
  std::random_device device;
  return Random(std::uint64_t{device()} << 32 | device());
}

/// Wires the parts together, and answers the negotiation's questions through them.
class LiveFederation final : public Federation, private LocalScheduler {
 public:
  LiveFederation(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, db::Database& database,
                 service::GroupCommit& commits, service::AccessControl& access_control,
                 SchedulerFacade& scheduler, Contact self, const Settings& settings)
      : clock_(clock),
        commits_(commits),
        scheduler_(scheduler),
        authority_(stored_authority(database)),
        store_(database),
        chains_(clock, authority_),
        self_{chains_.id(), std::move(self.name), std::move(self.address), std::move(self.socket)},
        warm_up_end_(clock.monotonic() + settings.strategy.wait * (scheduler.queued_jobs().empty() ? 0 : 5)),
        outbound_(loop, clock, chains_, self_, settings.trust_sockets),
        inbound_(methods, clock, database, commits, access_control, chains_, self_, settings.trust_sockets),
        agreements_(clock, database, scheduler),
        site_(loop,
              {self_, clock, outbound_, *this, unrepeatable_random(), settings.strategy, settings.rules},
              agreements_.needed(), [this] { note_neighbours(); }),
        joining_(loop, store_, chains_, [this](const Contact& peer) { site_.act().overlay().join(peer); }),
        hosted_job_methods_(methods, scheduler, inbound_, site_, agreements_, authority_.private_key),
        routes_(methods, loop, clock, scheduler, outbound_, site_, agreements_),
        candidates_(clock, scheduler, site_, routes_),
        delegated_jobs_(scheduler, outbound_, site_, agreements_, routes_, candidates_),
        directory_(methods, clock, database, scheduler, site_, agreements_),
        shared_search_(loop, clock, scheduler, inbound_, outbound_, site_),
        review_timer_(loop, [this] { scheduler_.when_planned([this] { review(); }); }),
        periodic_review_(loop, [this] { review_soon(); }) {
    inbound_.add("sites.message", "*", [this](const Contact& from, const wire::Call& call) {
      const Message message = message_from_json(call.params());
      site_.act().receive(from, message);
      if (std::holds_alternative<Status>(message)) review_soon();
      call.reply(nullptr);
    });
    methods.add("sites.leave", wire::Role::admin, "", std::bind_front(&LiveFederation::leave, this));
    methods.add("sites.searches", wire::Role::reader, "", [this](const wire::Call& call) {
      const SharedSearch::Tally& tally = shared_search_.tally();
      call.reply({{"lent", tally.lent}, {"received", tally.received}, {"adopted", tally.adopted}});
    });
    for (const Contact& contact : store_.neighbours()) site_->overlay().remember(contact);
    commits.commit({.write = [this] { agreements_.prune(); }});
    const auto queue_changed = [this] {
      shared_search_.interrupt();
      review_soon();
    };
    scheduler.connect({queue_changed, [this] { review_soon(); },
                       std::bind_front(&SharedSearch::search_for_round, &shared_search_)});
  }

  ~LiveFederation() override {
    log::failures_of([this] { site_->overlay().leave(); });
  }

  void configure(const Settings& settings) override {
    chains_.refuse(settings.refuse);
    if (settings.refuse != settings_.refuse) {
      inbound_.close_all();
      outbound_.disconnect_all();
    }
    settings_ = settings;
    site_.act().configure(settings.strategy, settings.rules);
    joining_.configure(settings);
    hosted_job_methods_.set_engine(settings.engine);
    candidates_.expect_neighbours(!settings.peers.empty() || !store_.neighbours().empty());
    shared_search_.opt_in(settings.search_together);
  }

  service::RemoteJobs& remote_jobs() override { return delegated_jobs_; }

 private:
  void quote(const Work& work, std::function<void(std::optional<Timestamp>)> answer) override {
    const auto planned = [this, answer = std::move(answer)](std::optional<model::Period> period) {
      site_.act();
      if (!period) return answer(std::nullopt);
      answer(period->begin + (period->end - period->begin) * overrun_allowed + transfer_time);
    };
    scheduler_.try_job([work] { return hosted_job_of(work); }, planned);
  }
  std::optional<std::string> profile(const Query& survey) override { return directory_.profile(survey); }
  bool may_delegate(JobId job, const Contact& site) override { return routes_.may_delegate(job, site); }
  bool commit(Agreement& agreement) override { return agreements_.commit(agreement); }

  void note_neighbours() {
    const std::vector<SiteId> before = std::exchange(neighbours_, site_->overlay().neighbour_ids());
    if (before == neighbours_) return;
    for (const SiteId& id : before) {
      if (std::ranges::count(neighbours_, id) == 0) outbound_.disconnect_from(id);
    }
    if (neighbours_.empty()) return;  // the last ones stay on disk, to rejoin through
    if (neighbours_.size() > before.size()) site_.act().negotiator().renew();
    commits_.commit({.write = [this, contacts = site_->overlay().neighbour_contacts()] {
      store_.save_neighbours(contacts);
      agreements_.prune();
    }});
    review_soon();
  }

  bool has_open_agreements() {
    return site_->delegations().count() > 0 || !site_->hosted_jobs().present().empty();
  }

  void review_soon() {
    if ((!neighbours_.empty() || has_open_agreements()) && !review_timer_.pending())
      review_timer_.start(review_pause_);
  }

  void review() {
    periodic_review_.start(Seconds{2});  // retries a report that could not be stored
    const Instant begun = clock_.monotonic();
    const bool warmed_up = begun >= warm_up_end_;
    hosted_job_methods_.review(warmed_up);
    routes_.review();
    if (warmed_up) candidates_.review();
    review_pause_ = std::clamp((clock_.monotonic() - begun) * 20, Seconds{0.02}, Seconds{1});
  }

  void leave(const wire::Call& call) {
    if (!settings_.peers.empty())
      throw InputError(
          "first take the peers out of the scheduler's flags or settings, or it would join again");
    if (has_open_agreements())
      throw InputError("some jobs are still delegated, or hosted here; wait for them, or cancel them");
    const auto forget = [this] {
      store_.clear();
      return "the federation";
    };
    commits_.commit(call, "sites.leave", forget, [this, call] {
      site_.act().overlay().leave();
      chains_.clear();
      inbound_.close_all();
      candidates_.expect_neighbours(false);
      call.reply(Json::object());
    });
  }

  const Clock& clock_;
  service::GroupCommit& commits_;
  SchedulerFacade& scheduler_;
  tls::KeyPair authority_;
  PeerStore store_;
  CertificateChains chains_;
  Contact self_;
  Settings settings_;
  Instant warm_up_end_;  ///< until then agents are still connecting, so a job that fits nowhere may yet fit
  OutboundLinks outbound_;
  InboundLinks inbound_;
  AgreementStore agreements_;
  LiveSite site_;
  Joining joining_;
  HostedJobMethods hosted_job_methods_;
  DispatcherRoutes routes_;
  DelegationCandidates candidates_;
  DelegatedJobs delegated_jobs_;
  Directory directory_;
  SharedSearch shared_search_;
  std::vector<SiteId> neighbours_;
  Seconds review_pause_{0.02};  ///< grows with the queue, since a review looks at every job
  wire::Timer review_timer_;
  wire::Timer periodic_review_;
};

}  // namespace

std::unique_ptr<Federation> start_federation(wire::Methods& methods, wire::EventLoop& loop,
                                             const Clock& clock, db::Database& database,
                                             service::GroupCommit& commits,
                                             service::AccessControl& access_control,
                                             SchedulerFacade& scheduler, Contact self,
                                             const Settings& settings) {
  auto started = std::make_unique<LiveFederation>(methods, loop, clock, database, commits, access_control,
                                                  scheduler, std::move(self), settings);
  started->configure(settings);
  return started;
}

}  // namespace blomers::federation
