if(TARGET blomers_gui)
  blomers_benchmark(gui blomers::gui blomers::formats blomers::wire blomers::test_support)
  add_dependencies(bench-gui blomers-gui)
endif()
