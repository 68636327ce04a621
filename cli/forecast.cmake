target_link_libraries(blomers_cli PRIVATE blomers::forecast)
