// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <grp.h>
#include <unistd.h>
#include <sys/prctl.h>

#include "sys.h"
#include "user.h"

int drop_privilege(void)
{
	if (change_setting(SYSCTL("perf_event_paranoid"), 2) || setgroups(0, NULL) ||
	    setresgid(USER, USER, USER) || setresuid(USER, USER, USER))
		return -1;
	return prctl(PR_SET_DUMPABLE, 1);
}
