/* SPDX-License-Identifier: GPL-2.0 */
/* <linux/perf_event.h>, and what older copies of it lack. */
#ifndef PERF_EVENTS_LIB_UAPI_H
#define PERF_EVENTS_LIB_UAPI_H

#include <linux/perf_event.h>

#ifndef PERF_EVENT_IOC_SET_CPU_OUTPUT
#define PERF_EVENT_IOC_SET_CPU_OUTPUT	_IO('$', 112)
#endif

#endif /* PERF_EVENTS_LIB_UAPI_H */
