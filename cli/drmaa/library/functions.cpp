// The functions of DRMAA's C binding. They only translate between C and a Session.
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstring>
#include <memory>
#include <mutex>

#include "cli/drmaa/failure.hpp"
#include "cli/drmaa/session.hpp"
#include "core/version.hpp"

using blomers::drmaa::Words;

struct WordCursor {
  Words words;
  std::size_t next = 0;
};

namespace {

using namespace blomers;
using drmaa::ExitCause;
using drmaa::Failure;

std::mutex session_mutex;
std::shared_ptr<drmaa::Session> open_session;

std::shared_ptr<drmaa::Session> session() {
  const std::scoped_lock lock(session_mutex);
  if (!open_session) throw Failure(DRMAA_ERRNO_NO_ACTIVE_SESSION, "call drmaa_init first");
  return open_session;
}

/// As DRMAA wants, text that does not fit is cut.
void copy_out(std::string_view text, char* buffer, std::size_t size) {
  if (buffer != nullptr && size > 0) buffer[text.copy(buffer, size - 1)] = '\0';
}

template <class Value>
Value* given(Value* pointer) {
  if (pointer == nullptr) throw Failure(DRMAA_ERRNO_INVALID_ARGUMENT, "an argument is a null pointer");
  return pointer;
}

Words words_of(const char** list) {
  Words words;
  for (const char** word = given(list); *word != nullptr; ++word) words.emplace_back(*word);
  return words;
}

std::optional<Seconds> timeout_of(long seconds) {
  if (seconds < DRMAA_TIMEOUT_WAIT_FOREVER)
    throw Failure(DRMAA_ERRNO_INVALID_ARGUMENT, "a timeout cannot be below -1");
  return seconds < 0 ? std::nullopt : std::optional(Seconds{seconds});
}

int number_of(wire::Fault fault) {
  if (fault == wire::Fault::forbidden) return DRMAA_ERRNO_AUTH_FAILURE;
  if (fault == wire::Fault::not_found) return DRMAA_ERRNO_INVALID_JOB;
  return fault == wire::Fault::unavailable ? DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE
                                           : DRMAA_ERRNO_DENIED_BY_DRM;
}

/// No exception may reach C.
int guarded(char* error, std::size_t size, const std::function<void()>& work) {
  const auto report = [&](const std::exception& failure, int number) {
    return copy_out(failure.what(), error, size), number;
  };
  try {
    work();
    copy_out("", error, size);
    return DRMAA_ERRNO_SUCCESS;
  } catch (const Failure& failure) {
    return report(failure, failure.number());
  } catch (const wire::RpcError& failure) {
    return report(failure, number_of(failure.fault()));
  } catch (const InputError& failure) {
    return report(failure, DRMAA_ERRNO_DENIED_BY_DRM);
  } catch (const std::bad_alloc& failure) {
    return report(failure, DRMAA_ERRNO_NO_MEMORY);
  } catch (const std::exception& failure) {
    return report(failure, DRMAA_ERRNO_INTERNAL_ERROR);
  }
}

/// This library is in lib/ of a build, or in lib/blomers/ of an installation.
std::filesystem::path blomers_program() {
  Dl_info library{};
  ::dladdr(&session_mutex, &library);
  const std::filesystem::path folder = std::filesystem::canonical(library.dli_fname).parent_path();
  return (folder.filename() == "blomers" ? folder.parent_path() : folder).parent_path() / "bin/blomers";
}

std::shared_ptr<drmaa::Session> connect_session(const std::string& contact) {
  try {
    return std::make_shared<drmaa::Session>(contact, blomers_program());
  } catch (const InputError& failure) {
    throw Failure(
        contact.empty() ? DRMAA_ERRNO_DEFAULT_CONTACT_STRING_ERROR : DRMAA_ERRNO_INVALID_CONTACT_STRING,
        failure.what());
  } catch (const wire::RpcError&) {
    throw;
  } catch (const Error& failure) {
    throw Failure(DRMAA_ERRNO_DRMS_INIT_FAILED, failure.what());
  }
}

int take_next(WordCursor* cursor, char* buffer, std::size_t size) {
  if (cursor == nullptr) return DRMAA_ERRNO_INVALID_ARGUMENT;
  if (cursor->next == cursor->words.size()) return DRMAA_ERRNO_NO_MORE_ELEMENTS;
  copy_out(cursor->words[cursor->next++], buffer, size);
  return DRMAA_ERRNO_SUCCESS;
}

int count_words(const WordCursor* cursor, int* count) {
  return guarded(nullptr, 0, [&] { *given(count) = static_cast<int>(given(cursor)->words.size()); });
}

std::vector<std::optional<int>> bulk_indices(int first, int last, int step) {
  constexpr int most = 100'000;
  if (first < 1 || last < first || step < 1)
    throw Failure(DRMAA_ERRNO_INVALID_ARGUMENT, "indices go up from 1 or more, in steps of 1 or more");
  if ((last - first) / step >= most)
    throw Failure(DRMAA_ERRNO_DENIED_BY_DRM, fmt::format("one call may run at most {} jobs", most));
  std::vector<std::optional<int>> indices;
  for (std::int64_t index = first; index <= last; index += step)
    indices.emplace_back(static_cast<int>(index));
  return indices;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the standard's names
struct drmaa_job_template_s : drmaa::JobTemplate {};
struct drmaa_attr_names_s : WordCursor {};
struct drmaa_attr_values_s : WordCursor {};
struct drmaa_job_ids_s : WordCursor {};

int drmaa_init(const char* contact, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    const std::scoped_lock lock(session_mutex);
    if (open_session) throw Failure(DRMAA_ERRNO_ALREADY_ACTIVE_SESSION, "a session is open already");
    open_session = connect_session(contact != nullptr ? contact : "");
  });
}

int drmaa_exit(char* error, size_t error_size) {
  return guarded(error, error_size, [] {
    session()->close();
    const std::scoped_lock lock(session_mutex);
    open_session.reset();
  });
}

int drmaa_allocate_job_template(drmaa_job_template_t** job, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    session();
    given(job);
    *job = new drmaa_job_template_t();
  });
}

int drmaa_delete_job_template(drmaa_job_template_t* job, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { delete given(job); });
}

int drmaa_set_attribute(drmaa_job_template_t* job, const char* name, const char* value, char* error,
                        size_t error_size) {
  return guarded(error, error_size, [&] { given(job)->set(given(name), given(value)); });
}

int drmaa_get_attribute(drmaa_job_template_t* job, const char* name, char* value, size_t size, char* error,
                        size_t error_size) {
  return guarded(error, error_size, [&] { copy_out(given(job)->get(given(name)), given(value), size); });
}

int drmaa_set_vector_attribute(drmaa_job_template_t* job, const char* name, const char* values[], char* error,
                               size_t error_size) {
  return guarded(error, error_size, [&] { given(job)->set_list(given(name), words_of(values)); });
}

int drmaa_get_vector_attribute(drmaa_job_template_t* job, const char* name, drmaa_attr_values_t** values,
                               char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    given(values);
    *values = new drmaa_attr_values_t{{given(job)->get_list(given(name))}};
  });
}

int drmaa_get_attribute_names(drmaa_attr_names_t** names, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    given(names);
    *names = new drmaa_attr_names_t{{drmaa::JobTemplate::names()}};
  });
}

int drmaa_get_vector_attribute_names(drmaa_attr_names_t** names, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    given(names);
    *names = new drmaa_attr_names_t{{drmaa::JobTemplate::list_names()}};
  });
}

int drmaa_run_job(char* id, size_t size, const drmaa_job_template_t* job, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    given(id);
    copy_out(session()->run(*given(job), {std::nullopt}).front(), id, size);
  });
}

int drmaa_run_bulk_jobs(drmaa_job_ids_t** ids, const drmaa_job_template_t* job, int first, int last, int step,
                        char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    given(ids);
    *ids = new drmaa_job_ids_t{{session()->run(*given(job), bulk_indices(first, last, step))}};
  });
}

int drmaa_control(const char* id, int action, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { session()->control(given(id), action); });
}

int drmaa_job_ps(const char* id, int* state, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { *given(state) = session()->state(given(id)); });
}

int drmaa_synchronize(const char* ids[], long timeout, int dispose, char* error, size_t error_size) {
  return guarded(error, error_size,
                 [&] { session()->synchronize(words_of(ids), timeout_of(timeout), dispose != 0); });
}

int drmaa_wait(const char* id, char* ended_id, size_t size, int* status, long timeout,
               drmaa_attr_values_t** usage, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    const auto [ended, state] = session()->wait(given(id), timeout_of(timeout));
    copy_out(ended, ended_id, size);
    if (status != nullptr) *status = state.end->encode();
    if (usage != nullptr) *usage = new drmaa_attr_values_t{{state.usage}};
  });
}

int drmaa_wifexited(int* exited, int status, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { *given(exited) = ExitCause::decode(status).exit_status ? 1 : 0; });
}

int drmaa_wexitstatus(int* exit_status, int status, char* error, size_t error_size) {
  // Clients read it without asking whether the job exited, so one that did not must not seem to have
  // succeeded.
  const ExitCause cause = ExitCause::decode(status);
  return guarded(error, error_size, [&] {
    *given(exit_status) = cause.exit_status.value_or(cause.signal ? 128 + *cause.signal : 1);
  });
}

int drmaa_wifsignaled(int* signalled, int status, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { *given(signalled) = ExitCause::decode(status).signal ? 1 : 0; });
}

int drmaa_wtermsig(char* signal, size_t size, int status, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    const char* const name = ::sigabbrev_np(ExitCause::decode(status).signal.value_or(0));
    copy_out(name != nullptr ? std::string("SIG") + name : "", given(signal), size);
  });
}

int drmaa_wcoredump(int* dumped, int /*status*/, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { *given(dumped) = 0; });  // a supervisor does not record it
}

int drmaa_wifaborted(int* aborted, int status, char* error, size_t error_size) {
  return guarded(error, error_size, [&] { *given(aborted) = status == ExitCause().encode() ? 1 : 0; });
}

int drmaa_get_next_attr_name(drmaa_attr_names_t* names, char* name, size_t size) {
  return take_next(names, name, size);
}

int drmaa_get_next_attr_value(drmaa_attr_values_t* values, char* value, size_t size) {
  return take_next(values, value, size);
}

int drmaa_get_next_job_id(drmaa_job_ids_t* ids, char* id, size_t size) {
  return take_next(ids, id, size);
}

int drmaa_get_num_attr_names(drmaa_attr_names_t* names, int* count) {
  return count_words(names, count);
}

int drmaa_get_num_attr_values(drmaa_attr_values_t* values, int* count) {
  return count_words(values, count);
}

int drmaa_get_num_job_ids(drmaa_job_ids_t* ids, int* count) {
  return count_words(ids, count);
}

void drmaa_release_attr_names(drmaa_attr_names_t* names) {
  delete names;
}

void drmaa_release_attr_values(drmaa_attr_values_t* values) {
  delete values;
}

void drmaa_release_job_ids(drmaa_job_ids_t* ids) {
  delete ids;
}

const char* drmaa_strerror(int number) {
  constexpr std::array texts{"no error",
                             "an internal error",
                             "the scheduler cannot be reached",
                             "you may not do that",
                             "an argument is wrong",
                             "no session is open",
                             "memory has run out",
                             "the contact is no address",
                             "the usual scheduler's address is wrong",
                             "no scheduler has been chosen",
                             "the session could not begin",
                             "a session is open already",
                             "the session could not end",
                             "an attribute is malformed",
                             "an attribute has a wrong value",
                             "two attributes conflict",
                             "try again later",
                             "the job was refused",
                             "there is no such job",
                             "the job is not suspended",
                             "the job is not running",
                             "the job cannot be held",
                             "the job is not on hold",
                             "the time has passed",
                             "the job's use is not known",
                             "the list has no more"};
  static_assert(texts.size() == DRMAA_ERRNO_NO_MORE_ELEMENTS + 1);
  return number >= 0 && number < std::ssize(texts) ? texts[number] : nullptr;
}

int drmaa_get_contact(char* contact, size_t size, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    const std::scoped_lock lock(session_mutex);
    copy_out(open_session ? open_session->contact() : "", given(contact), size);
  });
}

int drmaa_version(unsigned int* major, unsigned int* minor, char* error, size_t error_size) {
  return guarded(error, error_size, [&] {
    *given(major) = 1;
    *given(minor) = 0;
  });
}

int drmaa_get_DRM_system(char* name, size_t size, char* error, size_t error_size) {
  return guarded(error, error_size,
                 [&] { copy_out(fmt::format("blomers {}", product_version()), given(name), size); });
}

int drmaa_get_DRMAA_implementation(char* name, size_t size, char* error, size_t error_size) {
  return drmaa_get_DRM_system(name, size, error, error_size);
}
// NOLINTEND(readability-identifier-naming)
