#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench: count instructions on arm64, on the stock and the patched kernels.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
make_scratch
export ARCH=arm64 ICOUNT=1 NMI=0

# One perf for all kernels. Stock 6.12 is what the others are compared with.
export BASE=6.12
folders=("$(FLAVOUR=patched "$VM/perf.sh")" "$("$VM/programs.sh" bench)")
kernels=(stock-6.1 stock-6.12 patched-6.1 patched-6.12)

for kernel in "${kernels[@]}"; do
	image=$(FLAVOUR=${kernel%-*} BASE=${kernel#*-} "$VM/kernel.sh")/image
	stage "measuring $kernel"
	{
		CPUS=2 "$VM/boot.sh" "$image" '/opt/bench/costs.sh all' "${folders[@]}"
		for cpus in 1 8; do
			CPUS=$cpus "$VM/boot.sh" "$image" '/opt/bench/costs.sh cpus' "${folders[@]}"
		done
	} >"$SCRATCH/$kernel"
done

echo "Instructions, with groups of 4 on 2 CPUs unless a row says otherwise."
echo "A ratio is to stock 6.12; under \"no events\" and \"inherit alone\", to the same base."
cd "$SCRATCH"
paste -d'|' "${kernels[@]}" | awk -F'|' '
	function ratio(a, b) { return a + 0 > 0 && b + 0 > 0 ? sprintf("%.3f", a / b) : "-" }
	function row(label, a, b, c, d, e, f) {
		printf "%-52s %9s %10s %11s %6s %12s %6s\n", label, a, b, c, d, e, f
	}
	BEGIN { row("", "stock 6.1", "stock 6.12", "patched 6.1", "ratio", "patched 6.12", "ratio") }
	{ row($1, $2, $4, $6, ratio($6, $1 ~ /no events|inherit alone/ ? $2 : $4), $8, ratio($8, $4)) }'
