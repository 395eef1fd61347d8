#!/bin/sh
# In slurm.conf: Epilog=/etc/slurm/laggard-epilog.sh
# Tells the agent that this attempt of the job is over. The agent asks Slurm how it ended, and removes the folder once it
# is shipped. Deleting it here could lose the job's last lines, which tell a clean end from a crash.
PATH=/usr/bin:/bin
for folder in "/var/lib/laggard/jobs/slurm-$SLURM_JOB_ID"@*; do
  # Unlike touch, mkdir does not follow a link that the job may have left under this name.
  mkdir "$folder/done" 2>/dev/null
done
exit 0
