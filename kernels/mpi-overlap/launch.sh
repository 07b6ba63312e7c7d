#!/bin/bash
# Starts the ranks: through MPIRUN if it is set, srun inside a Slurm allocation, or else mpirun.
#
# Usage: launch.sh BINARY [OPTION...]
set -u

skip() {
    echo "Skipped: $*" >&2
    [[ -z ${RUNNER_REPORT:-} ]] ||
        echo "{\"status\": \"skipped\", \"reason\": \"$*\"}" >>"$RUNNER_REPORT"
    exit 0
}

# Ranks wait by spinning, so two on one CPU would measure the scheduler.
need_cpus() {
    ((ranks <= $1)) || skip "$ranks ranks need a CPU each, and there are $1; choose fewer ranks"
}

choose_srun() {
    ((${SLURM_JOB_NUM_NODES:-1} > 1)) || need_cpus "${SLURM_CPUS_ON_NODE:-$ranks}"
    # The runner may itself be a step that holds the allocation's CPUs.
    launcher=(srun --overlap --cpus-per-task=1 --export=ALL)
    if [[ -z ${SLURM_MPI_TYPE:-} && $(srun --mpi=list 2>&1) == *pmix* ]]; then
        launcher+=(--mpi=pmix)
    fi
}

# One machine, so shared memory and loopback, and neither ssh nor a display is looked for. Open MPI
# counts cores where need_cpus counts hardware threads. The user's own settings come first.
choose_mpirun() {
    command -v mpirun >/dev/null || skip "mpirun was not found; install openmpi-bin"
    need_cpus "$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)"
    launcher=(mpirun)
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
    export OMPI_MCA_oob_tcp_if_include=${OMPI_MCA_oob_tcp_if_include:-lo}
    export OMPI_MCA_plm_rsh_agent=${OMPI_MCA_plm_rsh_agent:-false}
    export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe:-1}
    export HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--gl}
}

# Open MPI asks not to be run as root, which is the usual user in a container. `nobody` may be
# unable to reach the binary and the report, so it gets a folder of its own.
run_as_nobody() {
    local as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups) status
    folder=$(mktemp -d) || exit
    trap 'rm -rf "$folder"' EXIT
    install -m 755 "$binary" "$folder/mpi-overlap" && exec 3<>"$folder/report" || exit
    if ! chown 65534 "$folder" "$folder/report" ||
        ! "${as_nobody[@]}" test -x "$folder/mpi-overlap"; then
        skip "Open MPI does not run as root, and the user nobody cannot run it; use another user"
    fi
    (cd "$folder" && HOME=$folder RUNNER_REPORT=$folder/report \
        exec "${as_nobody[@]}" "${launcher[@]}" -n "$ranks" ./mpi-overlap "$@" 3<&-)
    status=$?
    [[ -z ${RUNNER_REPORT:-} ]] || cat <&3 >>"$RUNNER_REPORT" || exit
    exit $status
}

binary=$1
shift

# Bad usage is then explained once, and not by every rank.
ranks=$("$binary" --check "$@") || exit
if [[ ! $ranks =~ ^[0-9]+$ ]]; then
    echo "$ranks" # the help
    exit
fi

export OMP_NUM_THREADS=1
if [[ -n ${MPIRUN:-} ]]; then
    read -ra launcher <<<"$MPIRUN"
elif [[ -n ${SLURM_JOB_ID:-} ]] && command -v srun >/dev/null; then
    choose_srun
else
    choose_mpirun
    ((ranks > 1)) || exec "$binary" "$@"
fi
if [[ ${launcher[*]} == mpirun && $EUID == 0 && -z ${OMPI_ALLOW_RUN_AS_ROOT:-} ]]; then
    run_as_nobody "$@"
fi
exec "${launcher[@]}" -n "$ranks" "$binary" "$@"
