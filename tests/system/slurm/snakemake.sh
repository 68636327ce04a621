# shellcheck shell=bash
# shellcheck disable=SC2154
# Debian's Snakemake, unchanged, through both of its ways to use Slurm.
start_pool 2 n1 n2
export HOME=$work/home CI=true # with CI, it looks at its jobs every second
cd home || exit
cat >Snakefile <<'END'
rule count:
    input: "words"
    output: "counted"
    threads: 2
    resources: mem_mb=100, runtime=5
    shell: "echo $(wc -w <{input}) $SLURM_CLUSTER_NAME $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE ${{SLURM_STEP_ID-}} >{output}"
rule words:
    output: "words"
    shell: "echo a b c >{output}"
rule broken:
    output: "never"
    shell: "false"
END
snakemake --quiet --jobs 2 --cluster 'sbatch --parsable -c {threads} --mem {resources.mem_mb}' --cluster-cancel scancel \
  --default-resources mem_mb=50 -- counted
expect '3 blomers 2 100' cat counted
rm counted
# Any higher rate of checks is taken as one in 33 s.
expect_message 1 "SLURM status is: 'FAILED'" snakemake --jobs 2 --keep-going --max-status-checks-per-second 1 --slurm counted never
expect '3 blomers 2 100 0' cat counted
