#!/bin/bash
#SBATCH --job-name=train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=64
#   sbatch train.sbatch train.py ARGS...
# An ordinary job: task-prolog.sh gives it all that Laggard needs. Set the CPUs to suit your nodes. A job that asks for
# none gets one a node, on which eight ranks and their data loaders take turns and look like stragglers.
set -euo pipefail

nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  torchrun --nnodes "$SLURM_JOB_NUM_NODES" --nproc-per-node gpu \
  --rdzv-backend c10d --rdzv-id "$SLURM_JOB_ID" --rdzv-endpoint "${nodes%%$'\n'*}:29500" "$@"
