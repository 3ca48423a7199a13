#!/bin/sh
# Stands in for node, bun and the shell while a package script runs. It tells incisor how it was
# started, waits, and then does what incisor has written.
[ -z "$INCISOR_NODE" ] || exec "$INCISOR_NODE" "$@"
incisor_start=${0%/*}/../starts/$$
printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" >"$incisor_start.words"
command -p env -0 >"$incisor_start.env"
command -p mkfifo "$incisor_start.pipe"
{ : >"$incisor_start.ready" && read -r _ <&9; } 9<>"$incisor_start.pipe"
. "$incisor_start.order"
