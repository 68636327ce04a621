#include "dispatch/engines/drmaa/drmaa_helper.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <iostream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "protocol/drmaa/drmaa.h"

namespace blomers::dispatch {
namespace {

template <class Function>
Function* preloaded(const char* name) {
  void* const address = ::dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) throw Error(fmt::format("it is no DRMAA library, since it lacks {}", name));
  return reinterpret_cast<Function*>(address);
}
#define BLOMERS_DRMAA(name) preloaded<decltype(::name)>(#name)

class SiteSession {
 public:
  SiteSession() { require(call(BLOMERS_DRMAA(drmaa_init), nullptr)); }
  SiteSession(const SiteSession&) = delete;
  SiteSession& operator=(const SiteSession&) = delete;
  ~SiteSession() { call(exit_); }

  std::string system() {
    Buffer name{};
    require(call(BLOMERS_DRMAA(drmaa_get_DRM_system), name.data(), name.size()));
    return name.data();
  }

  /// Null if the request has no answer.
  Json serve(const Json& request) {
    reap();
    if (request.contains("submit")) return submit(request);
    if (request.contains("check")) return check(request.at("check"), request.at("id"));
    call(BLOMERS_DRMAA(drmaa_control), request.at("terminate").get<std::string>().c_str(),
         DRMAA_CONTROL_TERMINATE);
    return {};
  }

 private:
  using Buffer = std::array<char, DRMAA_ERROR_STRING_BUFFER>;

  template <class Function, class... Arguments>
  int call(Function* function, Arguments... arguments) {
    diagnosis_.front() = '\0';
    return function(arguments..., diagnosis_.data(), diagnosis_.size() - 1);
  }

  void require(int result) const {
    if (result != DRMAA_ERRNO_SUCCESS) throw Error(diagnosis_.data());
  }

  Json submit(const Json& request) {
    drmaa_job_template_t* job = nullptr;
    require(call(BLOMERS_DRMAA(drmaa_allocate_job_template), &job));
    const auto set = [&](const char* name, const std::string& value) {
      return call(BLOMERS_DRMAA(drmaa_set_attribute), job, name, value.c_str()) == DRMAA_ERRNO_SUCCESS;
    };
    if (request.contains("time_limit")) set(DRMAA_WCT_HLIMIT, request.at("time_limit"));  // optional in DRMAA
    const std::string script = request.at("script");
    std::array<const char*, 2> arguments{script.c_str(), nullptr};
    const bool is_set =
        set(DRMAA_REMOTE_COMMAND, "/bin/sh") && set(DRMAA_JOB_NAME, request.at("name")) &&
        set(DRMAA_WD, "/") && set(DRMAA_OUTPUT_PATH, ":/dev/null") && set(DRMAA_ERROR_PATH, ":/dev/null") &&
        set(DRMAA_NATIVE_SPECIFICATION, request.at("native")) &&
        call(BLOMERS_DRMAA(drmaa_set_vector_attribute), job, DRMAA_V_ARGV, arguments.data()) ==
            DRMAA_ERRNO_SUCCESS;
    Buffer id{};
    const int result = is_set ? call(BLOMERS_DRMAA(drmaa_run_job), id.data(), id.size() - 1, job)
                              : DRMAA_ERRNO_DENIED_BY_DRM;
    Json answer{{"stem", request.at("submit")}};
    if (result == DRMAA_ERRNO_SUCCESS) {
      answer["id"] = id.data();
    } else {
      answer["refusal"] = diagnosis_.data();
      answer["transient"] =
          result == DRMAA_ERRNO_TRY_LATER || result == DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE;
    }
    call(BLOMERS_DRMAA(drmaa_delete_job_template), job);
    return answer;
  }

  Json check(const std::string& stem, const std::string& id) {
    const auto answer = [&](const char* state, const std::string& remark) {
      return Json{{"stem", stem}, {"state", state}, {"remark", remark}};
    };
    for (const auto& [ended, remark] : ends_) {
      if (ended == id) return answer("gone", remark);
    }
    int state = DRMAA_PS_UNDETERMINED;
    const int result = call(BLOMERS_DRMAA(drmaa_job_ps), id.c_str(), &state);
    if (result == DRMAA_ERRNO_INVALID_JOB) return answer("gone", "has forgotten its job");
    if (result != DRMAA_ERRNO_SUCCESS || state == DRMAA_PS_UNDETERMINED)
      return answer("unknown", diagnosis_.data());
    if (state >= DRMAA_PS_DONE)
      return answer("gone", state == DRMAA_PS_DONE ? "says that its job ended" : "says that its job failed");
    return answer(state >= DRMAA_PS_RUNNING ? "running" : "waiting",
                  state > DRMAA_PS_QUEUED_ACTIVE && state < DRMAA_PS_RUNNING ? "on hold" : "");
  }

  /// The library keeps each ended job until it is waited for.
  void reap() {
    constexpr std::size_t remembered = 1000;
    Buffer id{};
    int status = 0;
    while (true) {
      drmaa_attr_values_t* usage = nullptr;
      const int result = call(BLOMERS_DRMAA(drmaa_wait), DRMAA_JOB_IDS_SESSION_ANY, id.data(), id.size() - 1,
                              &status, long{DRMAA_TIMEOUT_NO_WAIT}, &usage);
      if (usage != nullptr) BLOMERS_DRMAA(drmaa_release_attr_values)(usage);
      if (result != DRMAA_ERRNO_SUCCESS && result != DRMAA_ERRNO_NO_RUSAGE) return;
      const std::string cause = result == DRMAA_ERRNO_SUCCESS ? diagnosis_.data() : "";
      ends_.emplace_back(id.data(), describe_end(status) + (cause.empty() ? "" : ": " + cause));
      if (ends_.size() > remembered) ends_.pop_front();
    }
  }

  std::string describe_end(int status) {
    int number = 0;
    if (call(BLOMERS_DRMAA(drmaa_wifsignaled), &number, status) == DRMAA_ERRNO_SUCCESS && number != 0)
      return "says that a signal ended its job";
    if (call(BLOMERS_DRMAA(drmaa_wifexited), &number, status) != DRMAA_ERRNO_SUCCESS || number == 0)
      return "says that its job never ran";
    call(BLOMERS_DRMAA(drmaa_wexitstatus), &number, status);
    return fmt::format("says that its job exited with status {}", number);
  }

  decltype(&::drmaa_exit) exit_ = BLOMERS_DRMAA(drmaa_exit);
  Buffer diagnosis_{};
  std::deque<std::pair<std::string, std::string>> ends_;  ///< by job's ID, oldest first
};

#undef BLOMERS_DRMAA

}  // namespace

int drmaa_helper_main() {
  ::unsetenv("LD_PRELOAD");  // some systems hand our environment on to jobs
  try {
    SiteSession session;
    std::cout << dump_json({{"system", session.system()}}) << '\n' << std::flush;
    for (std::string line; std::getline(std::cin, line);) {
      if (const Json answer = session.serve(parse_json(line)); !answer.is_null())
        std::cout << dump_json(answer) << '\n' << std::flush;
    }
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}

}  // namespace blomers::dispatch
