foreach(check IN ITEMS same_as_slurm commands steps without_scheduler engine snakemake dask guide)
  add_test(NAME SlurmCommands.${check}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" ${check})
  set_tests_properties(SlurmCommands.${check} PROPERTIES LABELS system-slurm TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()
