#include "scheduler/standby/etcd_client.hpp"

#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>
#include <Poco/Net/HTTPSClientSession.h>
#include <Poco/Net/NetSSL.h>
#include <Poco/StreamCopier.h>
#include <Poco/URI.h>
#include <fmt/core.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <mutex>

#include "core/error.hpp"
#include "core/json.hpp"

namespace blomers::standby {
namespace {

Poco::Net::Context::Ptr etcd_tls_context(const EtcdSettings& settings, const std::string& host) {
  static std::once_flag initialised;
  std::call_once(initialised, Poco::Net::initializeSSL);
  using Poco::Net::Context;
  Context::Ptr context = new Context(Context::TLS_CLIENT_USE, "", "", settings.authority,
                                     Context::VERIFY_STRICT, 9, settings.authority.empty(), "DEFAULT");
  context->requireMinimumProtocol(Context::PROTO_TLSV1_2);
  // Poco's own callbacks need a global SSLManager, so OpenSSL reads the key and checks the name itself.
  context->enableExtendedCertificateVerification(false);
  SSL_CTX* const openssl = context->sslContext();
  SSL_CTX_set_verify(openssl, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_default_passwd_cb(openssl, [](char*, int, int, void*) { return 0; });
  X509_VERIFY_PARAM* const expected = SSL_CTX_get0_param(openssl);
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str()) != 1 &&
      X509_VERIFY_PARAM_set1_host(expected, host.c_str(), 0) != 1)
    throw Error("cannot check the certificate's name");
  const std::filesystem::path& key = settings.key.empty() ? settings.certificate : settings.key;
  if (!key.empty() && (SSL_CTX_use_certificate_chain_file(openssl, settings.certificate.c_str()) != 1 ||
                       SSL_CTX_use_PrivateKey_file(openssl, key.c_str(), SSL_FILETYPE_PEM) != 1))
    throw Error("standby.etcd_certificate and standby.etcd_key are not a certificate and its plain key");
  return context;
}

}  // namespace

EtcdClient::EtcdClient(EtcdSettings settings) : settings_(std::move(settings)) {}

EtcdClient::~EtcdClient() = default;

Json EtcdClient::call(const std::string& method, const Json& request) {
  std::string failure;
  // A connection that was kept may have been closed, so its member gets a second try.
  const std::size_t tries = settings_.urls.size() + (session_ ? 1 : 0);
  for (std::size_t tried = 0; tried < tries; ++tried) {
    std::string cause;
    try {
      return post(method, dump_json(request));
    } catch (const Poco::Exception& error) {
      cause = error.displayText();
    } catch (const std::exception& error) {
      cause = error.what();
    }
    failure = fmt::format("etcd at {}: {}", settings_.urls[member_], cause);
    session_.reset();
    member_ = (member_ + 1) % settings_.urls.size();
  }
  throw Error(failure);
}

Json EtcdClient::post(const std::string& method, const std::string& body) {
  if (!session_) connect();
  Poco::Net::HTTPRequest request("POST", "/v3/" + method, "HTTP/1.1");
  request.setContentType("application/json");
  request.setContentLength(std::ssize(body));
  session_->sendRequest(request) << body;
  Poco::Net::HTTPResponse response;
  std::string text;
  Poco::StreamCopier::copyToString(session_->receiveResponse(response), text);
  if (!text.starts_with('{'))
    throw Error(
        fmt::format("it answered with the status {}, and no JSON", static_cast<int>(response.getStatus())));
  Json answer = parse_json(text);
  // An error is a text, or an object if the method streams.
  if (const Json& error = member(answer, "error"); !error.is_null())
    throw Error(error.is_string() ? error.get<std::string>() : dump_json(member(error, "message")));
  return answer;
}

void EtcdClient::connect() {
  const Poco::URI url(settings_.urls[member_]);
  if (url.getScheme() == "https") {
    session_ = std::make_unique<Poco::Net::HTTPSClientSession>(url.getHost(), url.getPort(),
                                                               etcd_tls_context(settings_, url.getHost()));
  } else {
    session_ = std::make_unique<Poco::Net::HTTPClientSession>(url.getHost(), url.getPort());
  }
  session_->setKeepAlive(true);
  const auto patience = std::chrono::duration_cast<std::chrono::microseconds>(settings_.lease / 2);
  session_->setTimeout(Poco::Timespan(patience.count()));
}

}  // namespace blomers::standby
