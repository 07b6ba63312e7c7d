#!/bin/bash
# Builds one kernel program, and the executable that a profile runs.
#
# Usage: build.sh NAME [FOLDER]
#
# Compiles every .c and .cu file in kernels/NAME and kernels/common. Leaves NAME.bin, NAME and
# runner-build.ini in FOLDER (default: the current one).
#
# RUNNER_CUDA_ARCH   Compute capabilities, such as 90 or 80,90. Empty: build for the CPU only.
#                    Unset: build for this machine's GPUs, or for the CPU if there is no nvcc.
# CC, CFLAGS, LDFLAGS, NVCC, NVCCFLAGS, CUDA_HOME, MPICC   As usual. Flags follow the defaults.
set -euo pipefail

# What kernels/NAME/build.conf may set.
c_flags=()               # for the kernel's .c files
cuda_flags=()            # for its .cu files
declare -A file_flags=() # for one file: file_flags[ftz.cu]="-ftz=true"
libraries=()             # to link with
cuda_libraries=()        # to link with in a CUDA build
needs_mpi=false          # compile and link with mpicc

fail() {
    echo "build.sh: $*" >&2
    exit 1
}

find_nvcc() {
    if [[ -n ${NVCC:-} ]]; then
        command -v "$NVCC"
    else
        command -v nvcc || command -v "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" ||
            command -v /usr/local/cuda/bin/nvcc
    fi
}

# Machine code for each capability. One that is newer than the toolkit gets PTX, which the driver
# compiles.
add_architectures() {
    local known wanted
    known=$("$nvcc" --list-gpu-arch | sed -n 's/^compute_\([0-9]*\)$/\1/p' | sort -n)
    for wanted in ${RUNNER_CUDA_ARCH//,/ }; do
        wanted=${wanted/./}
        [[ $wanted =~ ^[1-9][0-9]+$ ]] ||
            fail "RUNNER_CUDA_ARCH is '$RUNNER_CUDA_ARCH'; use a list such as 90 or 80,90"
        local nearest
        nearest=$(awk -v wanted="$wanted" '$1 <= wanted { n = $1 } END { print n }' <<<"$known")
        if [[ -z $nearest ]]; then
            fail "CUDA $toolkit cannot build for compute capability $wanted;" \
                "install an older toolkit (CUDA 12 goes back to 50) and set CUDA_HOME to it"
        elif [[ $nearest == "$wanted" ]]; then
            nvcc_flags+=(-gencode "arch=compute_$wanted,code=sm_$wanted")
        else
            nvcc_flags+=(-gencode "arch=compute_$nearest,code=compute_$nearest")
        fi
    done
}

set_up_cuda() {
    nvcc="" toolkit=""
    [[ -n ${RUNNER_CUDA_ARCH-native} ]] || return 0
    if ! nvcc=$(find_nvcc); then
        local advice="${NVCC:-nvcc} was not found. Install the CUDA Toolkit, 12 or 13, from"
        advice+=" https://developer.nvidia.com/cuda-downloads (on WSL2 the toolkit only, not the"
        advice+=" driver), and put nvcc on PATH or set CUDA_HOME."
        [[ -z ${RUNNER_CUDA_ARCH:-} ]] || fail "$advice"
        echo "build.sh: $advice Building for the CPU only." >&2
        return 0
    fi
    toolkit=$("$nvcc" --version | sed -n 's/.*, V\([0-9.]*\).*/\1/p')
    nvcc_flags=(-O3 -std=c++17 -DHAVE_CUDA)
    if [[ -n ${RUNNER_CUDA_ARCH:-} ]]; then
        add_architectures
    else
        nvcc_flags+=(-arch=native)
    fi
    cc_flags+=(-DHAVE_CUDA)

    # The C compiler links, since it knows its OpenMP and MPI libraries; nvcc says where CUDA's are.
    local folder
    while read -r folder; do
        [[ $folder == */stubs ]] || libraries+=("$folder" "-Wl,-rpath,${folder#-L}")
    done < <("$nvcc" --dryrun none.o 2>&1 | sed -n 's/^#\$ LIBRARIES=//p' | xargs -r -n 1)
    libraries+=("${cuda_libraries[@]}" -lcudart_static -lstdc++ -ldl -lrt -lpthread)
}

set_up_cc() {
    read -ra cc <<<"${CC:-cc}"
    if $needs_mpi; then
        read -ra cc <<<"${MPICC:-mpicc}"
        command -v "${cc[0]}" >/dev/null ||
            fail "${cc[0]} was not found; install libopenmpi-dev and openmpi-bin"
    fi
    command -v "${cc[0]}" >/dev/null || fail "${cc[0]} was not found; install build-essential"
    cc_flags=(-O3 -std=c11 -D_GNU_SOURCE -fopenmp -fno-math-errno)
}

# Sources are named relative to kernels/, so that no path of this machine enters the binary.
compile() {
    local source=$1 object=$objects/${1//\//-}.o own=()
    if [[ $source == "$name"/* ]]; then
        read -ra own <<<"${file_flags[${source#*/}]:-}"
        [[ $source == *.cu ]] && own=("${cuda_flags[@]}" "${own[@]}")
        [[ $source == *.c ]] && own=("${c_flags[@]}" "${own[@]}")
    fi
    if [[ $source == *.cu ]]; then
        "$nvcc" "${nvcc_flags[@]}" "${own[@]}" "${user_nvcc_flags[@]}" -c "$source" -o "$object"
    else
        "${cc[@]}" "${cc_flags[@]}" "${own[@]}" "${user_cc_flags[@]}" -c "$source" -o "$object"
    fi
}

compile_all() {
    local sources=() source running=0 processors
    processors=$(getconf _NPROCESSORS_ONLN)
    [[ -z $nvcc ]] || sources=("$name"/*.cu common/*.cu)
    for source in "${sources[@]}" "$name"/*.c common/*.c; do
        if ((running == processors)); then
            wait -n || true
        else
            running=$((running + 1))
        fi
        { compile "$source" || touch "$objects/failed"; } &
    done
    wait
    [[ ! -e $objects/failed ]] || fail "$name did not compile"
}

# Stripped, because nvcc names symbols after its temporary files, and two builds would differ.
link() {
    "${cc[@]}" -fopenmp -s "${user_cc_flags[@]}" "$objects"/*.o "${user_link_flags[@]}" \
        -Wl,--as-needed "${libraries[@]}" -lm -o "$output/$name.bin"
}

write_executable() {
    local launcher=""
    if [[ -f $name/launch.sh ]]; then
        install -m 755 "$name/launch.sh" "$output/$name.launch"
        # shellcheck disable=SC2016 # expanded when the executable runs
        launcher='"$0.launch" '
    fi
    cat >"$output/$name" <<EOF
#!/bin/sh
[ -z "\${LOG_FILE:-}" ] || exec >"\$LOG_FILE" 2>&1
if [ -n "\${RUNNER_REPORT:-}" ] || [ -z "\${LOG_FILE:-}" ]; then
    exec $launcher"\$0.bin" "\$@"
fi
# The Phoronix Test Suite reads the status from a file.
$launcher"\$0.bin" "\$@"
status=\$?
echo \$status >~/test-exit-status
exit \$status
EOF
    chmod +x "$output/$name"
}

write_build_record() {
    local compiler flags=("${cc_flags[@]}" "${c_flags[@]}" "${user_cc_flags[@]}") file
    compiler=$("${cc[@]}" -v 2>&1 | sed -n 's/^.*\(gcc\|clang\) version \([0-9.]*\).*/\1 \2/p')
    if [[ -n $nvcc ]]; then
        compiler="nvcc $toolkit, $compiler"
        flags=("${nvcc_flags[@]}" "${cuda_flags[@]}" "${user_nvcc_flags[@]}" "| C:" "${flags[@]}")
    fi
    for file in "$name"/*.c ${nvcc:+"$name"/*.cu}; do
        file=${file#*/}
        [[ -z ${file_flags[$file]:-} ]] || flags+=("| $file: ${file_flags[$file]}")
    done
    {
        echo "[build]"
        echo "binary=$name.bin"
        echo "compiler=$compiler"
        [[ -z $toolkit ]] || echo "toolkit=$toolkit"
        echo "flags=${flags[*]}"
    } >"$output/runner-build.ini"
}

[[ $# == [12] && $1 != -* ]] || fail "usage: build.sh NAME [FOLDER]"
name=$1
mkdir -p "${2:-.}"
output=$(realpath "${2:-.}")
cd "$(dirname "$(realpath "$0")")"
[[ -f $name/main.c ]] || fail "there is no kernel '$name' in $PWD"
export LC_ALL=C # the order of the objects
shopt -s nullglob
# shellcheck source=/dev/null
[[ ! -f $name/build.conf ]] || source "$name/build.conf"
read -ra user_cc_flags <<<"${CFLAGS:-}"
read -ra user_nvcc_flags <<<"${NVCCFLAGS:-}"
read -ra user_link_flags <<<"${LDFLAGS:-}"
objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT

set_up_cc
set_up_cuda
compile_all
link
write_executable
write_build_record
