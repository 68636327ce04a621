add_subdirectory(doctor)
target_link_libraries(blomers_cli PRIVATE blomers::doctor)
