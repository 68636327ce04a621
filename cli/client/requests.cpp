#include "cli/client/requests.hpp"

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "wire/unknown_parameter.hpp"

namespace blomers::cli {

Json call_in_parts(wire::Client& scheduler, std::string_view method, const Json& params, Seconds timeout) {
  constexpr std::size_t part_size = 256 << 10;  // parsed in about a millisecond
  const std::string text = dump_json(params);
  if (text.size() <= part_size) return scheduler.call(method, params, timeout);
  try {
    for (std::string_view left = text; !left.empty();) {
      const std::string_view part = utf8_prefix(left, part_size);
      scheduler.call("request.append", {{"text", part}});
      left.remove_prefix(part.size());
    }
  } catch (const wire::RpcError& error) {
    // An older scheduler, or a role that may only preview, is left with the limit of one message.
    const bool is_refused =
        error.fault() == wire::Fault::unknown_method || error.fault() == wire::Fault::forbidden;
    if (!is_refused) throw;
    if (const Bytes limit = wire::Limits{}.message; std::cmp_greater(text.size(), limit.count))
      throw InputError("this scheduler takes at most " + format_bytes(limit) +
                       " from you at once: " + error.what());
    return scheduler.call(method, params, timeout);
  }
  return scheduler.call("request.run", {{"method", method}}, timeout);
}

Json with_hints(const Json& params, const Json& hints, const std::function<Json(const Json&)>& send) {
  if (hints.empty()) return send(params);
  try {
    Json hinted = params;
    hinted.update(hints);
    return send(hinted);
  } catch (const InputError& refusal) {
    if (!wire::refuses_unknown_parameter(refusal.what())) throw;
  }
  return send(params);
}

}  // namespace blomers::cli
