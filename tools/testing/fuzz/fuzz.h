/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_H
#define FUZZ_H

#define MAX_CORPUS	2048
#define HANG_SECONDS	60

struct perf_data;

/* It grows whenever the code under test takes a new way. */
extern int nr_edges;

void open_input(struct perf_data *data);

#endif /* FUZZ_H */
