// Any text is read or refused cleanly by each reader, and a job that is read survives being stored.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/plans/plan_exports.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "planner/formats/pools/benchmarks.hpp"
#include "planner/formats/pools/pools.hpp"

namespace {

using namespace blomers;

template <class Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const model::Situation situation{from_unix_seconds(1'800'000'000)};
  if (const auto jobs = unless_refused([&] { return formats::read_jobs(text, "f", situation.origin); })) {
    for (const model::Job& job : *jobs) {
      if (formats::job_from_json(formats::job_to_json(job)) != job) std::abort();
    }
  }
  if (const auto pool = unless_refused([&] { return formats::read_pool(text, "f"); })) {
    const std::vector<model::Job> jobs{
        {.name = "j", .tasks = {{.name = "t", .estimate = Seconds{60}, .cores = 8}}}};
    formats::plan_xml(model::make_problem(jobs, model::make_pool(*pool), situation).outline);
  }
  for (const auto read : {formats::read_etc, formats::read_jobshop, formats::read_flexible}) {
    unless_refused([&] { return read(text, "f"); });
  }
  unless_refused([&] { return formats::plan_from_json(parse_json(text)); });
  unless_refused([&] { return model::WeeklyHours::parse(text); });
  return 0;
}
