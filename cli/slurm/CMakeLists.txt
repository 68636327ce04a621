blomers_add_all_folders()
blomers_library(cli_slurm
  PUBLIC blomers::cli_batch
  PRIVATE blomers::process blomers::ssh_engine blomers::task_variables)

# Each command is a link to blomers, which acts by the name that it is called.
set(slurm_commands sacct sacctmgr sbatch scancel scontrol sinfo squeue srun)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/slurm/bin" "${CMAKE_CURRENT_BINARY_DIR}/installed")
foreach(command IN LISTS slurm_commands)
  file(CREATE_LINK ../../bin/blomers "${PROJECT_BINARY_DIR}/slurm/bin/${command}" SYMBOLIC)
  file(CREATE_LINK ../../../../bin/blomers "${CMAKE_CURRENT_BINARY_DIR}/installed/${command}" SYMBOLIC)
endforeach()
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/installed/" DESTINATION lib/blomers/slurm/bin COMPONENT blomers)
