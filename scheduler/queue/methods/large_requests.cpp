#include "scheduler/queue/methods/large_requests.hpp"

#include <utility>

#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "wire/answer_on.hpp"
#include "wire/forwarding.hpp"

namespace blomers::service {
namespace {

/// Of all connections together. As a JSON string, a job file may be twice as long.
constexpr Bytes most_uploaded{2 * formats::max_input_size.count + mebibytes(16).count};
/// Twenty for each of the most tasks that a file may have.
constexpr std::size_t most_uploaded_values = std::size_t{20} * model::max_tasks;

std::string joined(std::vector<std::string>& parts, std::size_t size) {
  std::string text;
  text.reserve(size);
  for (std::string& part : parts) text += std::exchange(part, {});
  return text;
}

}  // namespace

LargeRequests::LargeRequests(wire::Methods& methods, wire::EventLoop& loop)
    : methods_(methods), loop_(loop), cleaning_(loop, [this] { drop_abandoned(); }) {
  methods.add("request.append", wire::Role::submitter, "text", std::bind_front(&LargeRequests::append, this));
  methods.add("request.run", wire::Role::submitter, "method", std::bind_front(&LargeRequests::run, this));
}

void LargeRequests::append(const wire::Call& call) {
  auto part = required_member<std::string>(call.params(), "text");
  const std::weak_ptr<wire::Connection> connection = call.connection();
  Upload& upload = uploads_[connection];
  constexpr std::size_t overhead = 64;  // so that empty parts count too
  upload.size += part.size() + overhead;
  upload.parts.push_back(std::move(part));
  const bool is_too_large = std::cmp_greater(upload.size, most_uploaded.count);
  drop_abandoned();
  std::size_t total = 0;
  for (const auto& [from, each] : uploads_) total += each.size;
  if (std::cmp_less_equal(total, most_uploaded.count)) return call.reply(Json::object());
  uploads_.erase(connection);
  if (!is_too_large)
    return call.fail(wire::Fault::unavailable, "other large requests are being sent; try again");
  call.fail(wire::Fault::too_large, "the request is larger than the limit of " + format_bytes(most_uploaded));
}

void LargeRequests::run(const wire::Call& call) {
  const auto method = required_member<std::string>(call.params(), "method");
  auto found = uploads_.extract(call.connection());
  if (!found) throw InputError("nothing has been appended on this connection");
  const auto upload = std::make_shared<Upload>(std::move(found.mapped()));
  answer_on(parser_, call, [this, call, method, upload](const std::stop_token&) {
    const auto params =
        std::make_shared<Json>(parse_json(joined(upload->parts, upload->size), "", most_uploaded_values));
    loop_.dispatch([this, call, method, params] {
      wire::forward_call(methods_, call, method, std::move(*params), call.caller());
    });
  });
}

void LargeRequests::drop_abandoned() {
  std::erase_if(uploads_, [](const auto& entry) { return entry.first.expired(); });
  if (!uploads_.empty()) cleaning_.start(Seconds{5});
}

}  // namespace blomers::service
