// Dispatches one job at its host site. The host says when and where; the commands come from the home site.
#pragma once

#include "dispatch/dispatcher/delegation/site_connector.hpp"
#include "dispatch/dispatcher/dispatcher.hpp"

namespace blomers::dispatch {

class DelegatedJobDispatcher {
 public:
  /// `invitation` is the params of "sites.follow". Throws an InputError.
  DelegatedJobDispatcher(wire::EventLoop& loop, const Json& params, EngineSettings settings,
                         Dispatcher::Events events);

  /// Whether the job is over, or has passed to another dispatcher.
  void set_over(bool over);
  bool is_over() const { return over_since_.has_value(); }
  /// Whether it is over, and none of its tasks is still to be stopped or reported; or it has waited too long.
  bool may_end() const;

 private:
  void connect();
  void attach(const wire::Target& target);
  void fill_from_home(Order& order) const;

  wire::EventLoop& loop_;
  std::int64_t id_;  ///< at home
  model::Job job_;
  federation::Contact site_;
  std::string token_;
  EngineSettings settings_;
  Dispatcher::Events events_;
  std::optional<Instant> over_since_;
  std::optional<Instant> attached_since_;
  std::optional<SiteConnector> connector_;
  std::optional<Dispatcher> dispatcher_;
  wire::Timer retry_;
};

}  // namespace blomers::dispatch
