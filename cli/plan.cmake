target_link_libraries(blomers_cli PRIVATE blomers::baselines blomers::explain blomers::formats
                                          blomers::planner blomers::verifier)
