// Calls with parameters that a released scheduler does not know. Only .cpp files include it.
#pragma once

#include "gui/remote/session_call.hpp"
#include "wire/unknown_parameter.hpp"

namespace blomers::gui {

/// Calls with `params` and `newer`, and again without `newer` if the scheduler refuses one of them.
template <class Value, class Read>
void call_either_way(Session& session, const std::string& method, Json params, const Json& newer, Read read,
                     Callback<Value> reply) {
  Json all = params;
  all.update(newer);
  session.call<Value>(
      {}, method, std::move(all), read,
      [&session, method, older = std::move(params), read, done = std::move(reply)](Result<Value> result) {
        if (!wire::refuses_unknown_parameter(result.error.toStdString())) return done(std::move(result));
        session.call<Value>({}, method, older, read, done);
      });
}

}  // namespace blomers::gui
