# shellcheck shell=bash
# For scripts that try cudagrade on a system with nothing installed. It needs root, debootstrap and the network.
# The script's files go in $work, which is removed at the end, and the system in $root.
work=$(mktemp -d)
root=$work/root
trap 'rm -rf --one-file-system "$work"' EXIT

# Runs a command whose output matters only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { tail -40 "$work/log" && exit 1; }
}

# make_root [SUITE [MIRROR]]
make_root() {
    local suite=${1:-bookworm} components=main
    [[ $suite == jammy || $suite == noble ]] && components=main,universe
    quietly debootstrap --variant=minbase --include=ca-certificates --components="$components" "$suite" "$root" "${@:2}"
    # It reaches the package servers as this machine does.
    cp /etc/hosts /etc/resolv.conf "$root/etc/"
    cp "${PIP_CERT:-/etc/ssl/certs/ca-certificates.crt}" "$root/etc/host-authorities.crt"
    apt-config dump --no-empty Acquire::Check-Date Acquire::Check-Valid-Until >"$root/etc/apt/apt.conf.d/host"
}

# Runs a command in $root. The mounts and any process left behind end with the namespaces.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child sh -c \
        'mount --bind "$0" "$0" && mount -t proc proc "$0/proc" && exec chroot "$0" "$@"' "$root" \
        env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin PIP_CERT=/etc/host-authorities.crt "$@"
}
