target_link_libraries(blomers_cli PRIVATE blomers::guest_dispatch blomers::ssh_engine blomers::alone blomers::formats
                                          blomers::explain blomers::tls)
target_link_libraries(blomers_cli PUBLIC blomers::local_engine)
