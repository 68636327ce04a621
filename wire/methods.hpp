// What a service answers: its JSON-RPC methods and its HTTP pages, each with the role that it needs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wire/call.hpp"
#include "wire/http/message.hpp"

namespace blomers::wire {

/// Throws an InputError for a member of `params` that is not among `allowed`, as `Methods::add` takes them.
void check_param_names(const Json& params, std::string_view allowed);

class Methods {
 public:
  /// Answers `call` now or later. What it throws is the answer, as in `Call::attempt`.
  using Handler = std::function<void(const Call& call)>;
  using Page = std::function<http::Response()>;
  /// To be called exactly once, from any thread.
  using SendPage = std::function<void(http::Response)>;
  using SlowPage = std::function<void(const SendPage& send)>;

  /// `params` names every member that the method takes, separated by spaces; others are refused, so that
  /// a misspelt one is never ignored. "*" lets any through. A notification is a method too.
  void add(std::string name, Role role, std::string_view params, Handler handler);

  /// Takes each call of a method that was not added, unchecked.
  void set_fallback(std::function<void(const std::string& name, const Call&)> fallback) {
    fallback_ = std::move(fallback);
  }

  /// Serves GET `path`, such as "/metrics", on the same port as the methods.
  void add_page(std::string path, Role role, Page page);
  /// The same for a page that is made later, or on another thread.
  void add_slow_page(std::string path, Role role, SlowPage page);

  /// Added to a refusal, to say how to get an identity here.
  void set_identity_hint(std::string hint) { identity_hint_ = std::move(hint); }

  /// Answers a request, a notification or a batch. `respond` is called exactly once, from any thread.
  void answer(Json message, const Caller& caller, const std::weak_ptr<Connection>& connection,
              const Call::Respond& respond) const;

  /// Checks the caller's role and the params, and runs the method. Throws what the answer should be.
  void invoke(const std::string& name, const Call& call) const;
  /// The role that a method needs; nothing if there is no such method.
  std::optional<Role> role_of(std::string_view name) const;

  void page(const std::string& path, const Caller& caller, const SendPage& send) const;

 private:
  struct Method {
    Role role;
    std::string params;
    Handler handler;
  };

  void answer_one(Json request, const Caller& caller, const std::weak_ptr<Connection>& connection,
                  const Call::Respond& respond) const;

  std::map<std::string, Method, std::less<>> methods_;
  std::map<std::string, std::pair<Role, SlowPage>> pages_;
  std::function<void(const std::string&, const Call&)> fallback_;
  std::string identity_hint_;
};

}  // namespace blomers::wire
