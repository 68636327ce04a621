blomers_tests(kernel
  blomers::cpu blomers::gpu blomers::memory blomers::network blomers::processes blomers::software
    blomers::statsd blomers::storage blomers::system blomers::traces blomers::watch)
# It is loaded from the start, so that the subagent finds it by name.
target_link_libraries(test-kernel PRIVATE -Wl,--push-state,--no-as-needed fake_nvml -Wl,--pop-state)
