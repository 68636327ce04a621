blomers_library(guest_dispatch PUBLIC blomers::dispatch blomers::community PRIVATE blomers::ssh_engine blomers::formats)
