#include "scheduler/alerts/notifiers/notifiers.hpp"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "scheduler/alerts/notifiers/mail.hpp"
#include "scheduler/alerts/notifiers/traps.hpp"
#include "scheduler/alerts/notifiers/webhook.hpp"

namespace blomers::service {
namespace {

/// The headline, and a line for each other violation.
std::string alert_lines(const alerts::Alert& alert) {
  std::string text = alerts::headline(alert);
  for (const std::string& other : alert.also) text.append("\n").append(other);
  return text;
}

std::string webhook_body(const alerts::Alert& alert) {
  Json body = alerts::to_json(alert);
  body["scheduler"] = host_name();
  body["text"] = alerts::chat_text(alert_lines(alert));
  return dump_json(body);
}

Mail mail_of(const alerts::Alert& alert, const std::string& address) {
  constexpr std::size_t longest_subject = 160;
  std::string text =
      fmt::format("{}\n\nAlert:     {}\nRule:      {}\nScheduler: {}\nSince:     {}\n", alert_lines(alert),
                  alert.id, alert.rule, host_name(), format_local_time(alert.since));
  if (alert.ended) text += fmt::format("Ended:     {}\n", format_local_time(*alert.ended));
  text += alert.close_reason.empty() ? "\n" : "\nThe fault is no longer watched, and may not be over.\n";
  return {address, fmt::format("[blomers] {}", utf8_prefix(alerts::headline(alert), longest_subject)),
          text + "\"blomers alerts\" lists what is wrong now.\n"};
}

/// All at once, so that the answer takes no longer than the slowest.
std::vector<alerts::TestResult> try_receivers(const alerts::Alert& alert, const alerts::Settings& settings,
                                              Seconds uptime, const std::stop_token& stop) {
  constexpr Seconds time_limit{10};
  std::vector<alerts::TestResult> results;
  std::vector<std::function<std::optional<DeliveryFailure>()>> attempts;
  for (const std::string& url : settings.webhooks) {
    results.push_back({"webhook", host_of(url)});
    attempts.emplace_back([&, url] { return post_once(url, webhook_body(alert), stop, time_limit); });
  }
  for (const wire::Endpoint& sink : settings.traps.sinks) {
    results.push_back({"trap", describe_sink(settings.traps, sink)});
    attempts.emplace_back([&, sink] { return trap_once(settings.traps, sink, alert, uptime); });
  }
  for (const std::string& address : settings.mail_to) {
    results.push_back({"mail", address});
    attempts.emplace_back(
        [&, address] { return mail_once(settings.mail, mail_of(alert, address), stop, time_limit); });
  }
  std::vector<std::jthread> threads;
  threads.reserve(attempts.size());
  for (std::size_t at = 0; at < attempts.size(); ++at)
    threads.emplace_back([&, at] { results[at].error = attempts[at]().value_or(DeliveryFailure{}).cause; });
  threads.clear();
  return results;
}

}  // namespace

void Notifiers::send(const alerts::Alert& alert, const alerts::Settings& settings) {
  const auto hand_to = [&](Worker& worker, Worker::Work work) {
    if (!worker.submit(std::move(work)))
      log::error("alert {} is not sent on: {} others wait already", alert.id, most_waiting);
  };
  const auto queue_of = [&](const std::string& receiver) -> Worker& {
    return by_receiver_.try_emplace(receiver, 1, most_waiting).first->second;
  };
  for (const std::string& url : settings.webhooks) {
    hand_to(queue_of(url), [url, body = webhook_body(alert)](const std::stop_token& stop) {
      post_with_retries(url, body, stop);
    });
  }
  for (const std::string& address : settings.mail_to) {
    hand_to(queue_of(address), [server = settings.mail, mail = mail_of(alert, address)](
                                   const std::stop_token& stop) { mail_with_retries(server, mail, stop); });
  }
  if (settings.traps.sinks.empty()) return;
  hand_to(traps_,
          [traps = settings.traps, alert, uptime = clock_.monotonic() - started_](const std::stop_token&) {
            for (const wire::Endpoint& sink : traps.sinks) {
              if (const std::optional<DeliveryFailure> failure = trap_once(traps, sink, alert, uptime))
                log::error("an alert did not reach the trap sink {}: {}", sink.to_string(), failure->cause);
            }
          });
}

void Notifiers::test(const alerts::Alert& alert, const alerts::Settings& settings,
                     std::function<void(const std::vector<alerts::TestResult>&)> report) {
  const auto work = [alert, settings, uptime = clock_.monotonic() - started_, done = std::move(report)](
                        const std::stop_token& stop) { done(try_receivers(alert, settings, uptime, stop)); };
  if (!tests_.submit(work)) throw Error("other tests are under way; try again soon");
}

bool Notifiers::announce(const alerts::JobMessage& message, const alerts::MailSettings& mail,
                         std::function<void()> over) {
  const bool by_webhook = alerts::is_webhook(message.recipient);
  return (by_webhook ? job_webhooks_ : job_mail_)
      .submit([message, mail, by_webhook, done = std::move(over)](const std::stop_token& stop) {
        by_webhook ? post_with_retries(message.recipient, message.body, stop, "an announcement")
                   : mail_with_retries(mail, {message.recipient, message.subject, message.body}, stop);
        if (!stop.stop_requested()) done();
      });
}

}  // namespace blomers::service
