#include "scheduler/alerts/notifiers/notifiers.hpp"

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "scheduler/alerts/notifiers/mail.hpp"
#include "scheduler/alerts/notifiers/webhook.hpp"
#include "subagents/smi/conventions.hpp"
#include "wire/net/endpoint.hpp"
#include "wire/snmp/netsnmp/trap.hpp"

namespace blomers::service {
namespace {

std::string webhook_body(const alerts::Alert& alert) {
  Json body = alerts::to_json(alert);
  body["scheduler"] = host_name();
  body["text"] = alerts::chat_text(alerts::headline(alert));
  return dump_json(body);
}

/// blomersAlertFiring or blomersAlertResolved.
snmp::Trap trap_of(const alerts::Alert& alert, Seconds uptime) {
  snmp::Trap trap{snmp::blomers_oid({0, alert.ended ? 6U : 5U}), uptime};
  for (const snmp::Value& value :
       {snmp::as_gauge(static_cast<double>(alert.id)), snmp::as_text(alert.rule),
        snmp::as_integer(static_cast<int>(alert.severity) + 1), snmp::as_text(alert.subject.name),
        snmp::as_text(alert.message), snmp::as_date(alert.since)}) {
    const auto object = static_cast<std::uint32_t>(trap.objects.size() + 1);
    trap.objects.push_back(
        {snmp::blomers_oid({5, object, 0}), value.exists() ? value : snmp::Value{snmp::Type::octets}});
  }
  return trap;
}

void send_trap_to(const wire::Endpoint& sink, const std::string& community, const snmp::Trap& trap) {
  try {
    const wire::SocketAddress address = wire::resolve(sink).at(0);
    snmp::send_trap(
        (address.storage.ss_family == AF_INET6 ? "udp6:" : "udp:") + address.endpoint().to_string(),
        community, trap);
  } catch (const Error& error) {
    log::error("an alert did not reach the trap sink {}: {}", sink.to_string(), error.what());
  }
}

}  // namespace

void Notifiers::send(const alerts::Alert& alert, const alerts::Settings& settings) {
  const auto hand_to = [&](Worker& worker, Worker::Work work) {
    if (!worker.submit(std::move(work)))
      log::error("alert {} is not sent on: {} others wait already", alert.id, most_waiting);
  };
  for (const std::string& url : settings.webhooks) {
    hand_to(webhooks_.try_emplace(url, 1, most_waiting).first->second,
            [url, body = webhook_body(alert)](const std::stop_token& stop) {
              post_with_retries(url, body, stop);
            });
  }
  for (const wire::Endpoint& sink : settings.trap_sinks) {
    hand_to(traps_,
            [sink, community = settings.trap_community, trap = trap_of(alert, clock_.monotonic() - started_)](
                const std::stop_token&) { send_trap_to(sink, community, trap); });
  }
}

bool Notifiers::announce(const alerts::JobMessage& message, const alerts::MailSettings& mail,
                         std::function<void()> over) {
  const bool by_webhook = alerts::is_webhook(message.recipient);
  return (by_webhook ? job_webhooks_ : mail_)
      .submit([message, mail, by_webhook, done = std::move(over)](const std::stop_token& stop) {
        by_webhook ? post_with_retries(message.recipient, message.body, stop, "an announcement")
                   : mail_with_retries(mail, {message.recipient, message.subject, message.body}, stop);
        if (!stop.stop_requested()) done();
      });
}

}  // namespace blomers::service
