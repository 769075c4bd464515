# SPDX-License-Identifier: GPL-2.0
# Print a patch without its diffstat and its index lines, which change whenever an
# earlier patch touches the same file. A binary or empty file has no "---" line,
# and cannot do without its index line.

/^diff --git / { part = "diff" }
part == "stat" && /^ / { next }
!part && /^---$/ { part = "stat" }
part == "diff" && /^index / { held = $0; next }
held && !/^--- / { print held }
{ held = ""; print }
END { if (held) print held }
