#!/bin/bash
# Runs a table of jobs through a real Slurm and prints when each was submitted, started and ended.
#
#   record.sh a-workload.csv > a-run1.csv
#
# Run it as root on a new, empty test cluster that has the slurm.conf beside this file, accounting,
# and the table's users. It adds their accounts. The jobs only sleep; it all takes about half an hour.
set -euo pipefail
rows() { tail -n +2 "$1"; }

rows "$1" | awk -F'[, ]' '{print $6, $4}' | sort -u | while read -r account user; do
	[ -n "$(sacctmgr -n show account "$account")" ] || sacctmgr -i add account "$account"
	sacctmgr -i add user "$user" account="$account"
done >&2
sleep 10

began=$EPOCHSECONDS
while IFS=, read -r id submit run user options; do
	while ((EPOCHSECONDS < began + submit)); do sleep 0.1; done
	# shellcheck disable=SC2086 # the options are separate words
	runuser -u "$user" -- sbatch -Q -D /tmp -o /dev/null -J "$id" $options --wrap "sleep $run"
done < <(rows "$1")
while [ -n "$(squeue -h)" ]; do sleep 5; done
sleep 10

echo job_id,submit,start,end
SLURM_TIME_FORMAT=%s sacct -aXPn -S now-1days -o JobName,Submit,Start,End | tr '|' ,
