# SPDX-License-Identifier: GPL-2.0
# Print the lines that a diff changes, under the names of their files. Blank
# lines are left out: on which side of a new block one falls is up to the context.

/^diff --git / {
	in_hunk = 0
	print "in " substr($NF, 3) ":"
}
/^@@ / { in_hunk = 1 }
!in_hunk && /^(new|deleted) (file )?mode |^(rename|copy) from /
in_hunk && /^[-+]./
