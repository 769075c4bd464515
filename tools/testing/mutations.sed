# SPDX-License-Identifier: GPL-2.0
# One way to break each invariant of Documentation/design.rst. FLAVOUR=mutant has
# them all, and perf_mutation=N on the kernel's command line turns one on.
# A line "# N PROGRAM TEST" names the selftest that must catch it: on arm64, or on the
# x86 counters that a fourth word names.

s/^#define _KERNEL_EVENTS_HANDOVER_H$/&\nextern int perf_mutation;/
s/^int sysctl_perf_event_fast_switch .*/&\nint perf_mutation;\ncore_param(perf_mutation, perf_mutation, int, 0);/

# The event forgets the threads that it has served.
# 1 inherit_fast fast_between_threads_processes_and_generations
s/^\tto->bias = to->count - count;/& if (perf_mutation == 1) { local64_set(\&event->count, 0); to->bias = to->count; }/

# Every other child has its events numbered backwards.
# 2 inherit_threads threads_take_turns_on_one_cpu
s/event->child_slot_nr = \+\+nr;/event->child_slot_nr = perf_mutation == 2 \&\& refcount_read(\&parent_ctx->refcount) % 2 ? parent_ctx->nr_events - nr++ : ++nr;/

# The count is not saved when the event comes off the PMU.
# 3 inherit_threads migration_keeps_a_count_for_each_cpu
s/^\tslot->count = local64_read/\tif (perf_mutation != 3) slot->count = local64_read/

# RESET writes a loaded slot from another CPU.
# 4 inherit_hw_race reset_of_a_thread_that_runs_on_another_cpu
/^static void perf_child_reset/,/^}/s/if \(cpu < 0/& || perf_mutation == 4/
/^static void perf_child_try_reset/,/^}/s/if \(event->state == PERF_EVENT_STATE_ACTIVE/& \&\& perf_mutation != 4/

# The PMU runs during the handover.
# 5 inherit_hw_switch members_change_threads_at_one_count
s/^\t+if \(!h->pmu\) \{/if (!h->pmu \&\& perf_mutation != 5) {/
s/is_sampling_event\(event\) && h->pmu->handover/h->pmu \&\& &/

# An NMI in the switch samples at once.
# 6 inherit_hw_switch overflow_in_a_switch_stays_with_its_thread
s/if \(perf_handover_pending\(event\)/& \&\& perf_mutation != 6/

# RESET lets a context go on trading slots after its turn.
# 7 inherit_reset reset_reaches_every_thread_while_they_switch
s/^\t\tperf_child_reset\(child\);/& if (perf_mutation == 7) perf_child_pin(child, -1);/
s/^\t\tperf_child_pin\(child, -1\);/if (perf_mutation != 7) perf_child_pin(child, -1);/

# The first thread trades its context with a clone.
# 8 inherit_fast slow_with_the_first_thread
s/^\treturn !ctx->nr_per_thread/\tif (perf_mutation == 8 \&\& (!ctx->parent_ctx || !next_ctx->parent_ctx)) return true;\n&/

# A failed or disabled event is handed over.
# 9 inherit_hw_differential schedule_with_a_starved_pinned_group
s/!ctx->nr_slots_off/(perf_mutation == 9 || &)/

# A group that throttling has stopped is handed over.
# 10 inherit_throttle throttled_cpu_clock_stops_its_group
s/READ_ONCE\(ctx->throttled\)/& \&\& perf_mutation != 10/

# A thread writes all its exit records from the CPU on which it exits.
# 11 inherit_exit every_thread_reports_its_group
s/^\tif \(event->cpu >= 0\)$/\tif (event->cpu >= 0 \&\& perf_mutation != 11)/

# A sample is written while its group changes.
# 12 inherit_hw_change sample_inside_a_change_of_its_group_is_lost
s/READ_ONCE\(event->ctx->group_changing\)/& \&\& perf_mutation != 12/

# A thread's clock is that of whichever context it holds.
# 13 inherit_times times_stay_with_threads_that_take_turns
s/^\t+(prev|h->next)->time_bias[^=]* = /if (perf_mutation != 13) &/

# A routed event's samples on all but one CPU vanish.
# 14 inherit_route period_runs_on_through_migrations
/^__perf_event_output\(/,/^}/s/^\trcu_read_lock\(\);/if (perf_mutation == 14 \&\& (event->parent ?: event)->outputs \&\& smp_processor_id()) return 0;\n&/

# A window goes on when its thread comes back.
# 15 inherit_hw_window each_thread_keeps_its_phase_and_no_window_holds_a_switch
s/^\t+perf_window_stretch\(event\);/{ if (perf_mutation != 15) & }/

# READ_THREADS lets a context go on trading slots after its turn.
# 16 inherit_live each_thread_is_met_once_while_they_switch
/^void perf_ctx_get_and_pin/,/^}/s/ctx->pin_count\+\+;/if (perf_mutation != 16) &/
/^void perf_ctx_unpin_and_put/,/^}/s/perf_unpin_context\(ctx\);/if (perf_mutation != 16) &/

# An overflow that comes while its event is held is forgotten.
# 17 inherit_hw_switch no_overflow_is_lost_in_a_switch amd
s/^#define WRITE_EVENTS.*/&\nextern int perf_mutation;/
s/if \(unlikely\(READ_ONCE\(h->missed\)\)/& \&\& perf_mutation != 17/
