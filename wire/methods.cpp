#include "wire/methods.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/json.hpp"
#include "core/text.hpp"
#include "wire/unknown_parameter.hpp"

namespace blomers::wire {
namespace {

/// Gathers the responses to a batch, and sends them as one when the last request releases it.
class Batch {
 public:
  explicit Batch(Call::Respond respond) : respond_(std::move(respond)) {}
  ~Batch() { respond_(responses_.empty() ? "" : fmt::format("[{}]", fmt::join(responses_, ","))); }

  void add(std::string response) {
    const std::scoped_lock lock(mutex_);
    if (response.empty() || bytes_ > most_bytes) return;
    bytes_ += response.size();
    responses_.push_back(std::move(response));
    if (bytes_ > most_bytes) {
      responses_.push_back(error_response("null", Fault::too_large,
                                          "the answers to this batch pass 64 MiB; the rest are left out"));
    }
  }

  bool is_full() {
    const std::scoped_lock lock(mutex_);
    return bytes_ > most_bytes;
  }

 private:
  static constexpr std::size_t most_bytes = 64 << 20;

  Call::Respond respond_;
  std::mutex mutex_;
  std::vector<std::string> responses_;
  std::size_t bytes_ = 0;
};

}  // namespace

void check_param_names(const Json& params, std::string_view allowed) {
  if (params.is_null() || allowed == "*" || (params.is_array() && params.empty())) return;
  if (!params.is_object()) throw InputError("\"params\" must be an object");
  const std::vector<std::string_view> names = split(allowed);
  for (const auto& entry : params.items()) {
    if (std::ranges::count(names, entry.key()) > 0) continue;
    throw InputError(fmt::format("{} {}{}", unknown_parameter_words, in_quotes(entry.key()),
                                 did_you_mean(entry.key(), names)));
  }
}

void Methods::add(std::string name, Role role, std::string_view params, Handler handler) {
  methods_.insert_or_assign(std::move(name), Method{role, std::string(params), std::move(handler)});
}

void Methods::add_page(std::string path, Role role, Page page) {
  add_slow_page(std::move(path), role, [make = std::move(page)](const SendPage& send) { send(make()); });
}

void Methods::add_slow_page(std::string path, Role role, SlowPage page) {
  pages_.insert_or_assign(std::move(path), std::pair{role, std::move(page)});
}

void Methods::answer(Json message, const Caller& caller, const std::weak_ptr<Connection>& connection,
                     const Call::Respond& respond) const {
  if (!message.is_array() || message.empty())
    return answer_one(std::move(message), caller, connection, respond);
  const auto batch = std::make_shared<Batch>(respond);
  for (Json& request : message) {
    if (batch->is_full()) break;
    answer_one(std::move(request), caller, connection,
               [batch](std::string response) { batch->add(std::move(response)); });
  }
}

void Methods::answer_one(Json request, const Caller& caller, const std::weak_ptr<Connection>& connection,
                         const Call::Respond& respond) const {
  const Json& id = member(request, "id");
  const bool valid_id = id.is_null() || id.is_string() || id.is_number();
  if (!valid_id || !member(request, "method").is_string() || member(request, "jsonrpc") != "2.0") {
    return respond(error_response(valid_id ? dump_json(id) : "null", Fault::invalid_request,
                                  R"(a request looks like {"jsonrpc": "2.0", "id": 1, "method": "NAME"})"));
  }
  const std::string id_text = request.contains("id") ? dump_json(id) : "";
  const Call call(id_text, std::move(request["params"]), caller, connection, respond);
  call.attempt([&] { invoke(request["method"].get_ref<const std::string&>(), call); });
}

std::optional<Role> Methods::role_of(std::string_view name) const {
  const auto found = methods_.find(name);
  return found != methods_.end() ? std::optional(found->second.role) : std::nullopt;
}

void Methods::invoke(const std::string& name, const Call& call) const {
  const auto found = methods_.find(name);
  if (found == methods_.end()) {
    if (fallback_) return fallback_(name, call);
    std::vector<std::string_view> names;
    names.reserve(methods_.size());
    for (const auto& entry : methods_) names.emplace_back(entry.first);
    throw RpcError(Fault::unknown_method,
                   fmt::format("unknown method {}{}", in_quotes(name), did_you_mean(name, names)));
  }
  const Method& method = found->second;
  const Caller& caller = call.caller();
  if (caller.role < method.role) {
    const std::string standing = caller.user.empty()
                                     ? "this connection has no valid identity" + identity_hint_
                                     : fmt::format("{} has the role {}", caller.user, name_of(caller.role));
    throw RpcError(Fault::forbidden,
                   fmt::format("{} needs the role {}, and {}", name, name_of(method.role), standing));
  }
  check_param_names(call.params(), method.params);
  method.handler(call);
}

void Methods::page(const std::string& path, const Caller& caller, const SendPage& send) const {
  const auto found = pages_.find(path);
  if (found == pages_.end()) return send({.status = 404, .body = "there is no such page\n"});
  const auto& [role, make] = found->second;
  if (caller.role < role) return send({.status = 401, .body = "this page needs a token\n"});
  make(send);
}

}  // namespace blomers::wire
