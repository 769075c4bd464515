#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# deep-idle.sh FILE QEMU...: write the device tree of that arm64 machine to FILE, with
# an idle state for every CPU. QEMU describes none.
set -euo pipefail

dtb=$1 state=/cpus/idle-states/deep phandle=1000

"${@:2}" -M "dumpdtb=$dtb" &>/dev/null
fdtput -pts "$dtb" "${state%/*}" entry-method psci
fdtput -pts "$dtb" "$state" compatible arm,idle-state
for property in arm,psci-suspend-param {entry,exit}-latency-us min-residency-us; do
	fdtput "$dtb" "$state" "$property" 1
done
fdtput "$dtb" "$state" phandle "$phandle"
for cpu in $(fdtget -l "$dtb" /cpus | grep '^cpu@'); do
	fdtput "$dtb" "/cpus/$cpu" cpu-idle-states "$phandle"
done
