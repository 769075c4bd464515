/* SPDX-License-Identifier: GPL-2.0 */
/* Write a made-up recording: add() gathers the words of a record, and put_record() ends it. */
#ifndef TESTING_PERF_OUTPUT_H
#define TESTING_PERF_OUTPUT_H

#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>

static FILE *out;
static uint64_t words[256];
static int nr_words;

static inline void put(const void *data, size_t size)
{
	if (fwrite(data, size, 1, out) != 1)
		err(1, "write");
}

static inline void add(uint64_t word)
{
	words[nr_words++] = word;
}

static inline void put_record(int type)
{
	struct perf_event_header head = {
		.type = type,
		.misc = PERF_RECORD_MISC_USER,
		.size = sizeof(head) + nr_words * sizeof(words[0]),
	};

	put(&head, sizeof(head));
	put(words, nr_words * sizeof(words[0]));
	nr_words = 0;
}

#endif /* TESTING_PERF_OUTPUT_H */
