// SPDX-License-Identifier: GPL-2.0
/*
 * papi overflow THRESHOLD EVENT..., papi multiplex EVENT...: count UNITS of work with
 * PAPI, and print each count and the number of overflows of the first event.
 */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>

#define UNITS		402
#define MAX_EVENTS	16
/* A storm of signals would never let the work end. */
#define MAX_OVERFLOWS	2000

static int overflows;

static void check(const char *what, int err)
{
	if (err >= PAPI_OK)
		return;
	fprintf(stderr, "papi: %s: %s\n", what, PAPI_strerror(err));
	exit(1);
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
	if (++overflows == MAX_OVERFLOWS)
		check("overflow", PAPI_ECOUNT);
}

/* Each unit is one page fault and a million instructions. */
static void work(char *fresh)
{
	for (int unit = 0; unit < UNITS; unit++) {
		__atomic_store_n(fresh + unit * getpagesize(), 1, __ATOMIC_RELAXED);
		for (int i = 0; i < 4000; i++)
			asm volatile(".rept 248; nop; .endr");
	}
}

int main(int argc, char **argv)
{
	int set = PAPI_NULL, threshold = 0, first = 2, code;
	long long counts[MAX_EVENTS];
	char *fresh;

	if (argc > 3 && !strcmp(argv[1], "overflow"))
		threshold = atoi(argv[first++]);
	else if (argc < 3 || strcmp(argv[1], "multiplex"))
		check("arguments", PAPI_EINVAL);
	if (argc - first > MAX_EVENTS)
		check("arguments", PAPI_ECOUNT);

	fresh = mmap(NULL, UNITS * getpagesize(), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	check("mmap", fresh == MAP_FAILED ? PAPI_ENOMEM : PAPI_OK);

	check("init", PAPI_library_init(PAPI_VER_CURRENT));
	check("event set", PAPI_create_eventset(&set));
	if (!threshold) {
		check("multiplex", PAPI_multiplex_init());
		check("component", PAPI_assign_eventset_component(set, 0));
		check("multiplex", PAPI_set_multiplex(set));
	}
	for (int i = first; i < argc; i++)
		check(argv[i], PAPI_add_named_event(set, argv[i]));
	if (threshold) {
		check(argv[first], PAPI_event_name_to_code(argv[first], &code));
		check("overflow", PAPI_overflow(set, code, threshold, 0, on_overflow));
	}

	check("start", PAPI_start(set));
	work(fresh);
	check("stop", PAPI_stop(set, counts));

	for (int i = first; i < argc; i++)
		printf("%s %lld\n", argv[i], counts[i - first]);
	printf("overflows %d\n", overflows);
	return 0;
}
