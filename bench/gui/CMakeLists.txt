if(TARGET blomers_gui)
  blomers_benchmark(gui blomers::gui blomers::plan_formats blomers::test_support)
  add_dependencies(bench-gui blomers-gui)
endif()
