# SPDX-License-Identifier: GPL-2.0
# From the output of the suite NAME to its results. Before a failure, indented,
# is all that was printed since the result before it.

/^(not )?ok / {
	printf "%s%s [%s]\n", /^not/ ? said : "", $0, ENVIRON["NAME"]
	said = ""
	next
}

!/^(TAP version|1\.\.)/ { said = said "    " $0 "\n" }
