#include "wire/forwarding.hpp"

#include "core/json.hpp"

namespace blomers::wire {

void forward_call(const Methods& methods, const Call& call, const std::string& method, Json params,
                  const Caller& caller) {
  Json request{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", std::move(params)}};
  methods.answer(std::move(request), caller, call.connection(), [call](const std::string& text) {
    const Json response = parse_json(text);
    const Json& error = member(response, "error");
    if (error.is_null()) return call.reply(member(response, "result"));
    call.fail(static_cast<Fault>(error.at("code").get<int>()), error.at("message").get<std::string>());
  });
}

}  // namespace blomers::wire
