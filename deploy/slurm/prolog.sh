#!/bin/sh
# In slurm.conf: Prolog=/etc/slurm/laggard-prolog.sh
#                PrologFlags=Alloc      Without it, a job that is requeued quickly skips the Prolog and gets no folder.
# Gives each attempt of a job its own folder, which only its user and the agent can read.
PATH=/usr/bin:/bin
install -d -m 0700 -o "$SLURM_JOB_UID" "/var/lib/laggard/jobs/slurm-$SLURM_JOB_ID@${SLURM_JOB_RESTART_COUNT:-0}"
# Slurm drains a node whose Prolog fails, and lost telemetry is no reason for that.
exit 0
