#!/bin/bash
# Squares the odd numbers up to 9, two at a time:  blomers run examples/foreign/squares.sbatch
#SBATCH --job-name=squares
#SBATCH --array=1-9:2%2
#SBATCH --time=5 --cpus-per-task=1 --mem=16M
#SBATCH --output=%x-%a.out

echo $((SLURM_ARRAY_TASK_ID ** 2))
