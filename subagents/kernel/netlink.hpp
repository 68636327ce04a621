// A socket on which the kernel announces changes. Listening needs no privilege.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/file.hpp"

namespace blomers::subagents::kernel {

/// Joins the multicast `groups` of a netlink `protocol`. Not open if the kernel refuses.
FileDescriptor open_netlink(int protocol, std::uint32_t groups);

/// Takes what is waiting. True if some message held `mark`, or messages were lost.
bool drain_netlink(const FileDescriptor& socket, std::string_view mark = {});

}  // namespace blomers::subagents::kernel
