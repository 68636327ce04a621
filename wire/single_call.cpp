#include "wire/single_call.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "core/json.hpp"

namespace blomers::wire {

SingleCall::SingleCall(EventLoop& loop, Target target, std::string method, const Json& params,
                       OnAnswer on_answer)
    : connector_(loop, std::move(target),
                 [this, &loop, method = std::move(method), params, on_answer = std::move(on_answer)](
                     std::unique_ptr<Stream> stream, Credentials credentials, const std::string& cause) {
                   if (!stream) {
                     Json nothing;
                     return on_answer(nothing, RpcError(Fault::unavailable, cause));
                   }
                   // The service may send no requests here, and its answers must fit a
                   // server's limits.
                   const auto options = std::make_shared<const ConnectionOptions>(
                       ConnectionOptions{.authenticate = [](const Credentials&) {
                         return Caller{"", Role::reader};
                       }});
                   connection_ = Connection::open(loop, std::move(stream), std::move(credentials), options);
                   connection_->call(method, params, on_answer, Seconds{10});
                 }) {}

bool is_own_users_socket(const std::string& path) {
  struct stat status {};
  return std::filesystem::path(path).filename() == control_socket_name &&
         ::stat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) && status.st_uid == ::geteuid();
}

}  // namespace blomers::wire
