// Any text is imported or refused cleanly, and a job that is imported survives being stored.
#include <cstdint>
#include <cstdlib>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "planner/import/import.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  foreign::Import read;
  try {
    // What follows a form feed is the text of every file that the first part names.
    const std::string text = decode_text({reinterpret_cast<const char*>(data), size}, "f");
    const std::size_t feed = text.find('\f');
    const std::string other = feed == std::string::npos ? "executable = x\nqueue 2" : text.substr(feed + 1);
    read =
        foreign::read_job_file(text.substr(0, feed), "f", Timestamp{},
                               {[&](const auto&) { return std::optional(other); },
                                [](const std::string& pattern, const auto&) { return std::vector{pattern}; },
                                [](const std::string& name) { return name; }});
  } catch (const InputError&) {
    return 0;
  }
  for (const model::Job& job : read.jobs) {
    if (formats::job_from_json(formats::job_to_json(job)) != job) std::abort();
  }
  return 0;
}
