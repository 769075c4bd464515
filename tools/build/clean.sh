#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Delete the folders that the other scripts make in CACHE, and nothing else there.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"

[ -d "$CACHE/locks" ] || die "nothing has been built in $CACHE"
rm -rf "${CACHE:?}"/{apt,ccache,logs,out,tmp,work,locks}
