// The methods that describe sites and their agreements, and this site's answers to those of others.
#pragma once

#include "db/journal/promise_store.hpp"
#include "scheduler/federation/delegation/agreement_store.hpp"
#include "scheduler/federation/delegation/live_site.hpp"
#include "wire/methods.hpp"

namespace blomers::federation {

class Directory {
 public:
  Directory(wire::Methods& methods, const Clock& clock, db::Database& database,
            const SchedulerFacade& scheduler, LiveSite& site, const AgreementStore& agreements);

  /// As `LocalScheduler::profile`.
  std::optional<std::string> profile(const Query& survey) const;

 private:
  using SurveyReplies = std::vector<Site::SurveyReply>;

  void list(const wire::Call& call);
  void answer_listings();
  void find(const wire::Call& call);
  void describe_agreement(const wire::Call& call);
  /// Includes this site.
  void survey(const Work& work, std::function<void(SurveyReplies)> done);
  Json recent_work() const;

  const Clock& clock_;
  db::PromiseStore promises_;
  const SchedulerFacade& scheduler_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::vector<wire::Call> listings_;  ///< calls that wait for the same survey
  SurveyReplies cached_replies_;
  Instant cache_expiry_;
  int finds_ = 0;
};

}  // namespace blomers::federation
