#include "subagents/service/enrolment/scheduler_link.hpp"

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "subagents/service/enrolment/machine_fingerprint.hpp"

namespace blomers::agent {
namespace {

/// Long enough that a large pool does not swamp a scheduler that has just come back.
constexpr Seconds longest_dialling_pause{10};

}  // namespace

SchedulerLink::SchedulerLink(wire::EventLoop& loop, wire::Methods& methods, StartupSettings startup,
                             std::function<bool()> take_new_id)
    : loop_(loop),
      methods_(methods),
      startup_(std::move(startup)),
      file_(startup_.state_folder / wire::membership_file_name),
      take_new_id_(std::move(take_new_id)),
      instance_(random_token()),
      renewal_check_(loop, [this] { renew_if_due(); }),
      rotation_delay_(loop, [this] { renew_if_due(); }),
      renewal_end_(loop, [this] {
        renewal_.reset();
        if (key_rotated_) rotation_delay_.start(Seconds{2});
      }) {
  methods.add("pool.status", wire::Role::reader, "",
              [this](const wire::Call& call) { call.reply(status()); });
  methods.add("pool.marks", wire::Role::admin, "", [this](const wire::Call& call) {
    call.reply({{"marks", machine_fingerprint(startup_.root)}});
  });
  methods.add("pool.rotated", wire::Role::admin, "within", [this](const wire::Call& call) {
    key_rotated_ = true;
    // At a random moment, so that the agents of a large pool do not all come at once.
    const double share = static_cast<double>(std::stoul(instance_.substr(0, 4), nullptr, 16)) / 0x10000;
    rotation_delay_.start(Seconds{share * optional_member<double>(call.params(), "within").value_or(0)});
    call.reply(Json::object());
  });
  methods.add("pool.reload", wire::Role::admin, "", [this](const wire::Call& call) {
    reload();
    call.reply(status());
  });
}

void SchedulerLink::reload() {
  std::optional<wire::Membership> stored;
  std::optional<wire::Target> target;
  try {
    stored = wire::Membership::load(file_);
    if (stored && stored != membership_) target = stored->target();
  } catch (const Error& error) {
    if (!membership_) cause_ = error.what();
    throw;
  }
  if (stored == membership_) return;
  membership_ = std::move(stored);
  renewal_.reset();
  link_.reset();
  enter(membership_ ? "connecting" : "alone", "");
  if (!target) return renewal_check_.cancel();
  target->pair_file = startup_.state_folder / "pair.json";
  wire::ConnectionOptions terms = wire::client_options(&methods_);
  terms.limits = {.message = mebibytes(1)};
  const auto down = [this](const std::string& cause) {
    if (!std::exchange(closing_, false)) enter("connecting", cause);
  };
  link_.emplace(loop_, *target, std::move(terms),
                wire::Link::Events{std::bind_front(&SchedulerLink::attach, this), down},
                longest_dialling_pause);
  watch_expiry();
}

void SchedulerLink::watch_expiry() {
  const tls::Holder holder = tls::read_holder(membership_->own.certificate);
  expiry_ = holder.valid_until;
  // Short beside the certificate's life, so that a renewal that fails is tried many more times.
  renewal_check_.repeat(
      std::clamp((expiry_ - holder.valid_from - tls::backdating) / 20, Seconds{0.2}, Seconds{3600}));
}

void SchedulerLink::attach(wire::Connection& connection) {
  key_rotated_ = connection.credentials().certificate.value_or(tls::Holder{}).linked;
  const bool whole = startup_.resources.size() == reports::all_resources.size();
  const Json params{{"part", whole ? "all" : name_of(startup_.resources.front())},
                    {"instance", instance_},
                    {"copied", is_another_machine(membership_->machine, machine_fingerprint(startup_.root))}};
  connection.call("pool.attach", params,
                  [this, &connection](Json&, const std::optional<wire::RpcError>& refusal) {
                    if (!connection.is_open()) return;  // the link gives the cause
                    log::failures_of([&] { take_attach_result(refusal); });
                    closing_ = refusal.has_value();
                    if (refusal) connection.close(refusal->what());
                  });
}

void SchedulerLink::take_attach_result(const std::optional<wire::RpcError>& refusal) {
  using enum wire::Fault;
  if (!refusal) {
    enter("attached", "");
    return renew_if_due();
  }
  const wire::Fault fault = refusal->fault();
  if (fault == unavailable) return enter("connecting", refusal->what());
  if (fault == id_taken && take_new_id_())
    return enter("connecting", "this node's ID was another machine's, so it has taken a new one");
  enter(fault == key_refused ? "clone" : "refused", refusal->what());
}

void SchedulerLink::renew_if_due() {
  if (state_ != "attached" || renewal_) return;
  if (!key_rotated_ && system_clock().utc() < membership_->renewal_time()) return;
  // It is cleared now, so that a further rotation during this renewal brings another.
  const bool rotated = std::exchange(key_rotated_, false);
  const auto give_up = [this, rotated](const std::string& cause) {
    log::warning("the certificate is not renewed yet: {}", cause);
    key_rotated_ |= rotated;
    renewal_end_.start(Seconds{0});
  };
  const auto ask = [this, rotated, give_up](wire::Connection& connection) {
    const Json request = rotated ? Json{{"takes_authority", true}} : Json::object();
    connection.call("pool.renew", request,
                    [this, give_up](Json& answer, const std::optional<wire::RpcError>& error) {
                      if (error) return give_up(error->what());
                      renewal_end_.start(Seconds{0});
                      take_certificate(answer);
                    });
  };
  renewal_.emplace(loop_, link_->target(), wire::client_options(), wire::Link::Events{ask, give_up});
}

void SchedulerLink::take_certificate(const Json& answer) {
  wire::Membership renewed = *membership_;
  renewed.renew(answer);
  link_->use_tls(renewed.target().tls);
  // The file may hold a newer enrolment, which must not be undone.
  const std::optional<wire::Membership> stored = wire::Membership::load(file_);
  if (!stored || stored->own.private_key != renewed.own.private_key || stored->scheduler != renewed.scheduler)
    return;
  renewed.save(file_);
  membership_ = std::move(renewed);
  watch_expiry();
  log::info("the certificate is renewed until {}", format_timestamp(expiry_));
}

void SchedulerLink::enter(std::string_view state, const std::string& cause) {
  if (state == state_ && cause == cause_) return;
  state_ = state;
  cause_ = cause;
  if (!membership_) return log::info("this node has left its pool");
  const std::string scheduler = (link_ ? link_->endpoint() : membership_->scheduler).to_string();
  if (state == "attached") log::info("in the pool of {}", scheduler);
  if (!cause.empty()) log::warning("not in the pool of {}: {}", scheduler, cause);
}

Json SchedulerLink::status() const {
  Json json{{"state", state_}};
  if (!cause_.empty()) json["error"] = cause_;
  if (!membership_) return json;
  json["scheduler"] = membership_->scheduler.to_string();
  if (state_ == "attached") json["attached_to"] = link_->endpoint().to_string();
  json["expires"] = unix_seconds(expiry_);
  return json;
}

}  // namespace blomers::agent
