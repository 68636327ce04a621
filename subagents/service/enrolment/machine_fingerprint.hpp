// Hardware and system IDs that tell a machine from a clone of its disk.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace blomers::agent {

/// The burnt-in addresses of the network cards, as "card:HASH", and systemd's ID, as "system:HASH".
/// `root` holds sys/ and etc/.
std::vector<std::string> machine_fingerprint(const std::filesystem::path& root);

/// Cards decide, since images often carry the system's ID: one card in common is the same machine.
/// With no kind of mark that both have, it is taken to be the same.
bool is_another_machine(const std::vector<std::string>& then, const std::vector<std::string>& now);

}  // namespace blomers::agent
