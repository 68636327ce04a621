#include "cli/drmaa/job_template.hpp"

#include <fmt/format.h>
#include <wordexp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cli/drmaa/failure.hpp"
#include "cli/options/job_input.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "protocol/drmaa/times.hpp"
#include "wire/access/profile.hpp"

namespace blomers::drmaa {
namespace {

void require_known(const std::string& name, const Words& known) {
  if (std::ranges::count(known, name) == 0)
    throw Failure(DRMAA_ERRNO_INVALID_ARGUMENT, in_quotes(name) + " is not an attribute of that kind");
}

void require_one_of(const std::string& name, const std::string& value, const Words& allowed) {
  if (std::ranges::count(allowed, value) == 0)
    throw Failure(DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE,
                  fmt::format("{} must be {}, not {}", name, fmt::join(allowed, " or "), in_quotes(value)));
}

/// Split as a shell would, with its quotes and variables, but with no command run.
Words split_options(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  wordexp_t expansion{};
  if (::wordexp(text.c_str(), &expansion, WRDE_NOCMD) != 0)
    throw InputError(in_quotes(text) + " has an open quote, or one of | & ; < > ( ) { } outside quotes");
  Words words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  ::wordfree(&expansion);
  return words;
}

/// A category is a file of options, the user's own or the site's.
Words category_options(const std::string& category) {
  if (category.empty()) return {};
  for (const std::filesystem::path& folder : {wire::user_membership_file().parent_path(), {"/etc/blomers"}}) {
    const std::filesystem::path file = folder / "drmaa" / category;
    if (std::error_code unseen; category.find('/') == std::string::npos && is_regular_file(file, unseen))
      return split_options(read_text_file(file, kibibytes(64)));
  }
  throw InputError(fmt::format("there is no job category {} in ~/.config/blomers/drmaa or /etc/blomers/drmaa",
                               in_quotes(category)));
}

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  for (std::size_t at = text.find(old_part); at != std::string::npos;
       at = text.find(old_part, at + new_part.size()))
    text.replace(at, old_part.size(), new_part);
  return text;
}

std::string expand_placeholders(std::string path, const std::string& directory, std::optional<int> index) {
  if (!index && path.find(DRMAA_PLACEHOLDER_INCR) != std::string::npos)
    throw Failure(DRMAA_ERRNO_INVALID_ATTRIBUTE_VALUE, "only a bulk job has " DRMAA_PLACEHOLDER_INCR);
  const char* const home = std::getenv("HOME");
  path = replaced(std::move(path), DRMAA_PLACEHOLDER_INCR, std::to_string(index.value_or(0)));
  path = replaced(std::move(path), DRMAA_PLACEHOLDER_HD, std::string(home != nullptr ? home : "") + '/');
  return std::filesystem::path(replaced(std::move(path), DRMAA_PLACEHOLDER_WD, directory + '/'))
      .lexically_normal();
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Words JobTemplate::names() {
  return {DRMAA_REMOTE_COMMAND,       DRMAA_JS_STATE,        DRMAA_WD,         DRMAA_JOB_CATEGORY,
          DRMAA_NATIVE_SPECIFICATION, DRMAA_BLOCK_EMAIL,     DRMAA_START_TIME, DRMAA_JOB_NAME,
          DRMAA_INPUT_PATH,           DRMAA_OUTPUT_PATH,     DRMAA_ERROR_PATH, DRMAA_JOIN_FILES,
          DRMAA_WCT_HLIMIT,           DRMAA_DURATION_HLIMIT, DRMAA_WCT_SLIMIT, DRMAA_DURATION_SLIMIT,
          DRMAA_DEADLINE_TIME};
}

Words JobTemplate::list_names() {
  return {DRMAA_V_ARGV, DRMAA_V_ENV, DRMAA_V_EMAIL};
}

void JobTemplate::set(const std::string& name, const std::string& value) {
  require_known(name, names());
  if (name == DRMAA_JS_STATE)
    require_one_of(name, value, {DRMAA_SUBMISSION_STATE_ACTIVE, DRMAA_SUBMISSION_STATE_HOLD});
  if (name == DRMAA_JOIN_FILES) require_one_of(name, value, {"y", "n"});
  if (name == DRMAA_BLOCK_EMAIL) require_one_of(name, value, {"0", "1"});
  try {
    if (name.ends_with("_time") && !value.empty()) parse_moment(value, system_clock().utc());
    if (name.ends_with("limit") && !value.empty()) parse_span(value);
    if (name.ends_with("_path") && !value.empty() && value.find(':') == std::string::npos)
      throw InputError(in_quotes(value) + " must be written [HOST]:PATH");
  } catch (const InputError& error) {
    throw Failure(DRMAA_ERRNO_INVALID_ATTRIBUTE_FORMAT, name + ": " + error.what());
  }
  values_[name] = value;
}

void JobTemplate::set_list(const std::string& name, Words values) {
  require_known(name, list_names());
  for (const std::string& value : values) {
    if (name == DRMAA_V_ENV && value.find('=') == std::string::npos)
      throw Failure(DRMAA_ERRNO_INVALID_ATTRIBUTE_FORMAT, in_quotes(value) + " must be written NAME=value");
  }
  lists_[name] = std::move(values);
}

std::string JobTemplate::get(const std::string& name) const {
  require_known(name, names());
  return values_.contains(name) ? values_.at(name) : "";
}

Words JobTemplate::get_list(const std::string& name) const {
  require_known(name, list_names());
  return lists_.contains(name) ? lists_.at(name) : Words();
}

model::Job JobTemplate::make_job(cli::Session& session, std::optional<int> index) const {
  if (get(DRMAA_REMOTE_COMMAND).empty())
    throw Failure(DRMAA_ERRNO_DENIED_BY_DRM, "the job has no " DRMAA_REMOTE_COMMAND);
  CommandLine line("the native specification", "");
  cli::JobInput input;
  input.declare(line.root());
  // The attributes come last, so they overrule the native specification, as that does the category.
  Words words = category_options(get(DRMAA_JOB_CATEGORY));
  append(words, split_options(get(DRMAA_NATIVE_SPECIFICATION)));
  append(words, options(index));
  append(words, {"--", get(DRMAA_REMOTE_COMMAND)});
  append(words, get_list(DRMAA_V_ARGV));
  line.parse(std::move(words));
  model::Job job = formats::read_jobs(dump_json(input.submission(session, true).at("jobs").at(0)),
                                      "the job template", system_clock().utc())
                       .front();
  if (job.tasks.size() != 1 || model::copy_count(job.tasks.front()) != 1)
    throw InputError("a DRMAA job is one task; for copies, use drmaa_run_bulk_jobs");
  if (job.directory.empty()) job.directory = std::filesystem::current_path();
  return job;
}

Words JobTemplate::options(std::optional<int> index) const {
  const std::string directory =
      std::filesystem::absolute(expand_placeholders(get(DRMAA_WD).empty() ? "." : get(DRMAA_WD), ".", index));
  Words words = stream_options(directory, index);
  if (!get(DRMAA_WD).empty()) append(words, {"--directory", directory});
  if (!get(DRMAA_JOB_NAME).empty()) words.push_back("--name=" + get(DRMAA_JOB_NAME));
  if (get(DRMAA_JS_STATE) == DRMAA_SUBMISSION_STATE_HOLD) words.emplace_back("--hold");
  if (index) append(words, {"--indices", std::to_string(*index)});
  for (const auto& [name, option] :
       {std::pair{DRMAA_START_TIME, "--start"}, {DRMAA_DEADLINE_TIME, "--deadline"}}) {
    if (!get(name).empty())
      append(words, {option, format_timestamp(parse_moment(get(name), system_clock().utc()))});
  }
  for (const auto& [name, option] : {std::pair{DRMAA_WCT_SLIMIT, "--estimate"},
                                     {DRMAA_DURATION_SLIMIT, "--estimate"},
                                     {DRMAA_WCT_HLIMIT, "--time-limit"},
                                     {DRMAA_DURATION_HLIMIT, "--time-limit"}}) {
    if (!get(name).empty()) append(words, {option, fmt::format("{:.0f}s", parse_span(get(name)).count())});
  }
  for (const std::string& variable : get_list(DRMAA_V_ENV)) words.push_back("--env=" + variable);
  for (const std::string& address : get(DRMAA_BLOCK_EMAIL) == "1" ? Words() : get_list(DRMAA_V_EMAIL))
    words.push_back("--notify=" + address);
  return words;
}

/// The host in a path is ignored: files are where the job runs.
Words JobTemplate::stream_options(const std::string& directory, std::optional<int> index) const {
  const auto pattern_of = [&](const char* name, char letter) {
    const std::string value = get(name);
    const std::string path = expand_placeholders(value.substr(value.find(':') + 1), directory, index);
    std::error_code unseen;
    const bool is_folder = !path.empty() && is_directory(std::filesystem::path(directory) / path, unseen);
    return replaced(path, "%", "%%") + (is_folder ? fmt::format("/%x.{}%j", letter) : "");
  };
  const std::string output = pattern_of(DRMAA_OUTPUT_PATH, 'o');
  std::string errors = get(DRMAA_JOIN_FILES) == "y" ? output : pattern_of(DRMAA_ERROR_PATH, 'e');
  if (errors.empty() && !output.empty()) errors = "%x.e%j";  // --output alone would join them
  Words words;
  for (const auto& [option, pattern] : {std::pair{"--input=", pattern_of(DRMAA_INPUT_PATH, 'i')},
                                        {"--output=", output},
                                        {"--error=", errors}}) {
    if (!pattern.empty()) words.push_back(option + pattern);
  }
  return words;
}

}  // namespace blomers::drmaa
