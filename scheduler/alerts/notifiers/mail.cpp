#include "scheduler/alerts/notifiers/mail.hpp"

#include <Poco/Net/MailMessage.h>
#include <Poco/Net/NetException.h>
#include <Poco/Net/SMTPClientSession.h>
#include <fmt/core.h>

#include "core/error.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"

namespace blomers::service {
namespace {

using Poco::Net::SMTPClientSession;

class MailSession : public SMTPClientSession {
 public:
  using SMTPClientSession::SMTPClientSession;

  /// Poco's SecureSMTPClientSession would expect the name of the socket's peer, which is its address.
  void secure(const std::string& host) {
    std::string response;
    if (const int status = sendCommand("STARTTLS", response); !isPositiveCompletion(status))
      throw Poco::Net::SMTPException("it does not offer STARTTLS", response, status);
    // A new DialogSocket also drops whatever was sent, in the clear, after that response.
    socket() = Poco::Net::DialogSocket(start_tls(socket(), host));
  }
};

void log_in(MailSession& session, const alerts::MailSettings& settings, const std::string& extensions) {
  if (settings.security == alerts::MailSettings::Security::none)
    throw InputError("a password is sent only over TLS, and mail.security is none");
  std::string password = read_file(settings.password_file, kibibytes(4));
  password.erase(password.find_last_not_of("\r\n") + 1);
  const bool plain = extensions.find("PLAIN") != std::string::npos;
  session.login(host_name(), plain ? SMTPClientSession::AUTH_PLAIN : SMTPClientSession::AUTH_LOGIN,
                settings.user, password);
}

void send_mail(const alerts::MailSettings& settings, const Mail& mail, Instant deadline,
               const std::stop_token& stop) {
  using enum alerts::MailSettings::Security;
  const std::string sender = settings.from.empty() ? "blomers@" + host_name() : settings.from;
  Poco::Net::MailMessage message;
  message.setSender(sender);
  message.addRecipient({Poco::Net::MailRecipient::PRIMARY_RECIPIENT, mail.to});
  message.setSubject(Poco::Net::MailMessage::encodeWord(printable(mail.subject)));
  message.set("Message-ID", fmt::format("<{}@{}>", random_token(), host_name()));
  message.set("MIME-Version", "1.0");
  message.set("Auto-Submitted", "auto-generated");  // so that no vacation notice answers it
  message.setContentType("text/plain; charset=UTF-8");
  std::string lines;
  for (const char letter : mail.text)
    lines += letter == '\n' ? std::string_view("\r\n") : std::string_view(&letter, 1);
  message.setContent(lines);

  const Poco::Net::StreamSocket socket = connect_to(settings.server, deadline, stop);
  const SocketDeadline limit(socket, deadline, stop);
  MailSession session(settings.security == tls ? start_tls(socket, settings.server.host) : socket);
  session.login(host_name());
  std::string extensions;
  if (settings.security == starttls) session.secure(settings.server.host);
  session.sendCommand("EHLO", host_name(), extensions);
  if (!settings.user.empty()) log_in(session, settings, extensions);
  session.sendMessage(message);
}

}  // namespace

std::optional<DeliveryFailure> mail_once(const alerts::MailSettings& settings, const Mail& mail,
                                         const std::stop_token& stop, Seconds time_limit) {
  const Instant deadline = system_clock().monotonic() + time_limit;
  try {
    send_mail(settings, mail, deadline, stop);
    return std::nullopt;
  } catch (const InputError& failure) {
    return DeliveryFailure{failure.what(), false};
  } catch (const Poco::Exception& failure) {
    if (system_clock().monotonic() >= deadline) return DeliveryFailure{"it did not answer in time"};
    const bool refused =
        dynamic_cast<const Poco::Net::SMTPException*>(&failure) != nullptr && failure.code() >= 500;
    return DeliveryFailure{printable(failure.displayText()), !refused};
  } catch (const std::exception& failure) {
    return DeliveryFailure{failure.what()};
  }
}

void mail_with_retries(const alerts::MailSettings& settings, const Mail& mail, const std::stop_token& stop) {
  deliver_with_retries([&] { return mail_once(settings, mail, stop); }, "the mail to " + mail.to,
                       "the mail server " + settings.server.to_string(), stop);
}

}  // namespace blomers::service
