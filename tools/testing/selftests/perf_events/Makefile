# SPDX-License-Identifier: GPL-2.0
CFLAGS += -Wl,-no-as-needed -Wall $(KHDR_INCLUDES)
LDFLAGS += -lpthread

# Where lib.mk and kselftest_harness.h are
KSELFTEST_DIR ?= ..

TEST_GEN_PROGS := $(basename $(wildcard *.c))
include $(KSELFTEST_DIR)/lib.mk

INHERIT_PROGS := $(filter $(OUTPUT)/inherit_%,$(TEST_GEN_PROGS))
LIB_OBJS := $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))
OBJS := $(INHERIT_PROGS:=.o) $(LIB_OBJS)
EXTRA_CLEAN += $(OBJS)

$(OBJS): $(OUTPUT)/%.o: %.c $(wildcard lib/*.h) $(LOCAL_HDRS)
	@mkdir -p $(@D)
	$(CC) -O2 -g -fno-omit-frame-pointer -I$(KSELFTEST_DIR) $(CFLAGS) -c $< -o $@

$(INHERIT_PROGS): %: %.o $(LIB_OBJS)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) -o $@

helpers: $(LIB_OBJS)
.PHONY: helpers
