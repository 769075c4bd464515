/* SPDX-License-Identifier: GPL-2.0 */
/* A program of steps that uses perf events as one may on any kernel. See README. */
#ifndef PLAIN_H
#define PLAIN_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/event.h"
#include "lib/ring.h"
#include "lib/sys.h"

#define MAX_EVENTS	MAX_MEMBERS
#define MAX_STEPS	64
#define MAX_WORDS	12
#define MAX_UNITS	1024

/* What a unit of work adds to a hardware counter, and under -icount to a clock */
#define UNIT_INSTRUCTIONS	1000000
#define UNIT_NS			((__u64)UNIT_INSTRUCTIONS)

enum nature {
	EXACT,		/* its count follows from the steps */
	HARDWARE,
	CLOCK,
};

struct kind {
	const char *name;
	enum nature nature;
	__u32 type;
	__u64 config;
	bool in_kernel;		/* exclude_kernel would silence it */
	bool disturbed;		/* a signal can add to it */
};

/* What a signal handler does to its event, in this order */
enum reaction {
	REACT_DISABLE	= 1,
	REACT_RESET	= 2,
	REACT_PERIOD	= 4,
	REACT_REFRESH	= 8,
	REACT_ENABLE	= 16,
};

struct event {
	const struct kind *kind;	/* NULL if the program has no such event */
	struct event *leader;
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	bool signals;
	bool small_ring;
	unsigned int reactions;
	double shortest_period;		/* in units */

	int fd;
	__u64 id;
	struct ring ring;
	bool throttled;
	bool on;			/* as far as the steps have said */
	bool late;			/* it may have been started in a running group */
	int nr_signals, nr_hangups;
};

struct answer {
	char event;
	const char *metric;
	double low, high;
	bool used;
};

struct step {
	const struct verb *verb;
	struct event *event;
	double number;
	bool group;
	char *words[MAX_WORDS];
	struct answer answers[MAX_WORDS];
};

struct verb {
	const char *name;
	/* Returns 0 or -errno. */
	int (*run)(struct step *step);
	bool has_event, has_number;
};

struct program {
	const char *name;
	struct event events[MAX_EVENTS];
	struct step steps[MAX_STEPS + 1];	/* up to one with no verb */
	int nr_steps;
	bool missed;				/* a known answer */
};

/* It is shared with the children. */
extern struct program *program;

static inline struct event *events_end(void)
{
	return program->events + MAX_EVENTS;
}

static inline char event_name(const struct event *event)
{
	return 'a' + (event - program->events);
}

static inline bool samples(const struct event *event)
{
	return event->attr.sample_period;
}

/* plain_parse.c */
void parse_program(char *line);
/* The period or frequency that @number means for @event */
__u64 to_period(const struct event *event, double number);

/* plain_events.c */
void hold_kinds(void);
const struct kind *find_kind(const char *name);
void catch_signals(void);
int do_open(struct step *step);
int do_close(struct step *step);
int do_enable(struct step *step);
int do_disable(struct step *step);
int do_reset(struct step *step);
int do_refresh(struct step *step);
int do_period(struct step *step);
int do_stop(struct step *step);
int do_start(struct step *step);
int do_limit(struct step *step);
int do_read(struct step *step);

/* plain_records.c */
void drain(struct event *event);
int do_records(struct step *step);

/* plain_work.c */
__u64 *watched_word(int event);
/* Units take @pace times their usual length. */
void prepare_work(double pace);
double work_pace(void);
void find_tick(void);
void await_tick(void);
__u64 time_since_start(void);
int unit_at(__u64 time);
int work_alone(int units);
int do_work(struct step *step);
int do_sleep(struct step *step);
int do_move(struct step *step);
int do_fork(struct step *step);
int do_exec(struct step *step);
int do_thread(struct step *step);
int do_spawn(struct step *step);
int do_turns(struct step *step);
int do_join(struct step *step);

/* plain_observe.c */
/* A value that no timing can change */
void observe(struct step *step, struct event *event, const char *metric, double value);
/* One that timing can, by up to @slack. It is dropped unless time repeats. */
void observe_timed(struct step *step, struct event *event, const char *metric, double value,
		   double slack);
/* A number of samples or signals */
void observe_overflows(struct step *step, struct event *event, const char *metric, double value);
void observe_count(struct step *step, struct event *event, const char *metric, __u64 count);
void observe_time(struct step *step, struct event *event, const char *metric, __u64 ns);
bool overflows_by_time(const struct event *event);
bool depends_on_time(const struct event *event);
void print_observations(void);

#endif /* PLAIN_H */
