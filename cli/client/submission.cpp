#include "cli/client/submission.hpp"

#include <fmt/core.h>

#include <thread>

#include "cli/client/batch_script.hpp"
#include "cli/client/input_sizes.hpp"
#include "cli/client/requests.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "planner/import/import.hpp"

namespace blomers::cli {
namespace {

foreign::Import import_and_warn(std::string_view text, const std::string& file, Timestamp now,
                                bool will_run) {
  foreign::ImportContext context = foreign::process_context();
  context.will_run = will_run;
  foreign::Import read = foreign::read_job_file(text, file, now, context);
  for (const std::string& note : read.notes) fmt::print(stderr, "blomers: warning: {}\n", note);
  return read;
}

Json params_of(std::string text, const std::string& file, bool will_run) {
  const foreign::Import read = import_and_warn(text, file, system_clock().utc(), will_run);
  if (read.self_contained) return {{"text", std::move(text)}, {"file", file}};
  Json params;
  for (const model::Job& job : read.jobs) params["jobs"].push_back(formats::job_to_json(job));
  return params;
}

/// The scheduler says what is wrong with jobs that cannot be read.
Json input_sizes_in(const Json& params) {
  try {
    const Json& text = member(params, "text");
    const std::string listed = text.is_string() ? "" : dump_json({{"jobs", member(params, "jobs")}});
    const std::string_view file = text.is_string() ? text.get_ref<const std::string&>() : listed;
    // A larger one has more tasks than are sized.
    if (std::cmp_greater(file.size(), mebibytes(16).count)) return nullptr;
    return input_sizes_of(formats::read_jobs(file, "request", system_clock().utc()),
                          params.value("directory", ""));
  } catch (const InputError&) {
    return nullptr;
  }
}

Json submit_until_answered(wire::Client& scheduler, const Json& params) {
  constexpr Seconds patience{10};
  constexpr Seconds longest_reading{120};
  Json hints;
  if (Json sizes = input_sizes_in(params); !sizes.is_null()) hints["input_sizes"] = std::move(sizes);
  const auto send = [&](const Json& all) {
    return call_in_parts(scheduler, "jobs.submit", all, longest_reading);
  };
  const Instant give_up = system_clock().monotonic() + patience;
  for (bool was_lost = false;; was_lost = true) {
    try {
      Json answer = with_hints(params, hints, send);
      for (const std::string& warning : string_list_member(answer, "warnings"))
        fmt::print(stderr, "blomers: warning: {}\n", printable(warning));
      return answer;
    } catch (const wire::RpcError& error) {
      if (error.fault() != wire::Fault::unavailable || (scheduler.is_connected() && !was_lost)) throw;
      if (scheduler.is_connected() || system_clock().monotonic() > give_up) {
        throw Error(fmt::format(
            "{}; the jobs may have been accepted, so to retry without submitting them twice, add --key {}",
            error.what(), params.at("key").get<std::string>()));
      }
      std::this_thread::sleep_for(Seconds{0.2});
    }
  }
}

}  // namespace

std::vector<model::Job> jobs_of(const std::string& file, Timestamp now) {
  return import_and_warn(read_text_file(file, formats::max_input_size), file, now, false).jobs;
}

std::vector<model::Job> jobs_to_run(std::string_view text, const std::string& file, Timestamp now) {
  return import_and_warn(text, file, now, true).jobs;
}

Json preview_params_of(const std::string& file) {
  return params_of(read_text_file(file, formats::max_input_size), file, false);
}

Json job_params_of(std::string text, const std::string& file) {
  return params_of(std::move(text), file, true);
}

Json submit_once(wire::Client& scheduler, Json params) {
  if (!params.contains("key")) params["key"] = random_token();
  return with_optional_mail(std::move(params),
                            [&](const Json& tried) { return submit_until_answered(scheduler, tried); });
}

}  // namespace blomers::cli
