#include "scheduler/alerts/notifiers/webhook.hpp"

#include <curl/curl.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "core/log.hpp"
#include "core/version.hpp"

namespace blomers::service {
namespace {

constexpr int most_tries = 8;  // with pauses that double from a second, they span two minutes
constexpr long seconds_a_try = 10;

struct Failure {
  std::string cause;
  bool passing = true;
};

std::size_t discard_answer(char* /*data*/, std::size_t size, std::size_t count, void* /*user*/) {
  return size * count;
}

int abort_if_stopped(void* stop, curl_off_t /*to_receive*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

std::optional<Failure> post_once(const std::string& url, const std::string& body,
                                 const std::stop_token& stop) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(started == CURLE_OK ? curl_easy_init() : nullptr,
                                                     curl_easy_cleanup);
  CURL* const curl = owner.get();
  if (!curl) return Failure{"libcurl cannot start"};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("blomers/{}", product_version()).c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, seconds_a_try);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_answer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK)
    return Failure{curl_easy_strerror(code), code != CURLE_URL_MALFORMAT};
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return std::nullopt;
  return Failure{fmt::format("it answered with the status {}", status),
                 status >= 500 || status == 408 || status == 429};
}

std::string_view host_in(std::string_view url) {
  url.remove_prefix(url.find("//") + 2);
  url = url.substr(0, url.find_first_of("/?#"));
  return url.substr(url.rfind('@') + 1);
}

}  // namespace

void post_with_retries(const std::string& url, const std::string& body, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  for (int tries = 1; !stop.stop_requested(); ++tries) {
    const std::optional<Failure> failure = post_once(url, body, stop);
    if (!failure) return;
    if (!failure->passing || tries == most_tries)
      return log::error("an alert did not reach the webhook at {}: {}", host_in(url), failure->cause);
    if (tries == 1) log::warning("the webhook at {} will be tried again: {}", host_in(url), failure->cause);
    never.wait_for(lock, stop, std::chrono::seconds{1 << (tries - 1)}, [] { return false; });
  }
}

}  // namespace blomers::service
