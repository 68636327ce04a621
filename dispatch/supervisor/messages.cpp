#include "dispatch/supervisor/messages.hpp"

#include <Poco/Exception.h>
#include <Poco/URI.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/words.hpp"

namespace blomers::dispatch {
namespace {

constexpr std::array<std::string_view, 7> reply_names{"absent", "claim",  "elsewhere", "files",
                                                      "logs",   "output", "errors"};

/// Any bytes as one word.
std::string percent_encoded(const std::string& bytes) {
  std::string word;
  Poco::URI::encode(bytes, "", word);
  return word;
}

std::optional<std::string> percent_decoded(std::string_view word) {
  try {
    std::string bytes;
    Poco::URI::decode(std::string(word), bytes);
    return bytes;
  } catch (const Poco::SyntaxException&) {
    return std::nullopt;
  }
}

std::string format_one(const SetEnvironment& request) {
  std::string line = "environment";
  for (const std::string& entry : request.entries) line += ' ' + percent_encoded(entry);
  return line;
}

std::string format_one(const Start& request) {
  Json json = orders::order_to_json(request.order);
  json["step"] = request.order.step;
  json["in"] = percent_encoded(request.folder);
  json["remote"] = request.remote;
  json["probe"] = request.probe;
  return "start " + dump_json(json);
}

std::string format_one(const Stop& request) {
  return "stop " + request.stem;
}

std::string format_one(const Release& request) {
  return fmt::format("release {} {}", request.job_folder, percent_encoded(request.last_use));
}

std::string required_bytes(std::string_view word) {
  std::optional<std::string> bytes = percent_decoded(word);
  if (!bytes) throw InputError(in_quotes(word) + " is not percent-encoded");
  return *std::move(bytes);
}

Start parse_start(std::string_view text) {
  const Json json = parse_json(text);
  Start start{orders::order_from_json(json), required_bytes(required_member<std::string>(json, "in")),
              required_member<bool>(json, "remote"), required_member<bool>(json, "probe")};
  const std::string& step = start.order.step = required_member<std::string>(json, "step");
  if (!step.empty() && step != ".pre" && step != ".post") refuse_member("step", ".pre or .post");
  return start;
}

}  // namespace

std::string format_request(const Request& request) {
  return std::visit([](const auto& each) { return format_one(each); }, request);
}

Request parse_request(std::string_view line) {
  const std::string_view verb = orders::take_word(line);
  if (verb == "start") return parse_start(line);
  if (verb == "environment") {
    SetEnvironment request;
    for (const std::string_view word : split(line, " ")) request.entries.push_back(required_bytes(word));
    return request;
  }
  const std::string name(orders::take_word(line));
  const std::size_t slash = name.find('/');
  if (verb == "stop" && slash == name.rfind('/') && orders::is_job_folder(name.substr(0, slash)))
    return Stop{name};
  if (verb == "release" && orders::is_job_folder(name)) return Release{name, required_bytes(line)};
  throw InputError(in_quotes(std::string(verb) + ' ' + name) + " is not a request");
}

std::string format_ready(const Ready& ready) {
  return fmt::format("{}{} {} {}", ready_prefix, ready.shell ? "shell" : "program", ready.spool_id,
                     printable(ready.spool));
}

std::optional<Ready> parse_ready(std::string_view line) {
  if (!line.starts_with(ready_prefix)) return std::nullopt;
  line.remove_prefix(ready_prefix.size());
  const bool shell = orders::take_word(line) == "shell";
  const std::string_view id = orders::take_word(line);
  return Ready{shell, printable(id), printable(line)};
}

std::string format_reply(const Reply& reply) {
  if (reply.kind == Reply::Kind::status) return reply.stem + ' ' + orders::status_line(reply.status);
  return fmt::format("{} {} {}", reply.stem, reply_names[static_cast<std::size_t>(reply.kind)],
                     percent_encoded(reply.text));
}

std::optional<Reply> parse_reply(std::string_view line) {
  const std::string stem(orders::take_word(line));
  if (auto status = orders::parse_status_line(line)) return Reply{.stem = stem, .status = *std::move(status)};
  const auto* const name = std::ranges::find(reply_names, orders::take_word(line));
  std::optional<std::string> text = percent_decoded(line);
  if (name == reply_names.end() || !text) return std::nullopt;
  return Reply{stem, static_cast<Reply::Kind>(name - reply_names.begin()), *std::move(text)};
}

}  // namespace blomers::dispatch
