# shellcheck shell=bash
# A real Slurm runs the hooks in deploy/slurm.
if command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge iproute2 >/dev/null
fi
