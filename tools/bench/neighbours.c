// SPDX-License-Identifier: GPL-2.0
/*
 * neighbours ROUNDS: two leaf functions take short turns. Only guilty(), and one
 * line of lines(), take page faults.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#define STRIDE		256
#define SPIN(n)		do { for (int k = 0; k < (n); k++) asm volatile(""); } while (0)
#define OWN_SYMBOL	__attribute__((noipa))

static OWN_SYMBOL void innocent(void)
{
	SPIN(170);
}

static OWN_SYMBOL void guilty(char *memory)
{
	SPIN(20);
	*memory = 1;
	SPIN(20);
}

static OWN_SYMBOL void lines(long rounds, char *memory)
{
	for (long i = 0; i < rounds; i++) {
		SPIN(40);
		memory[i * STRIDE] = 1;
		SPIN(40);
	}
}

int main(int argc, char **argv)
{
	long rounds = argc == 2 ? atol(argv[1]) : 0;
	size_t size = 2 * rounds * STRIDE;
	char *memory;

	if (rounds < 1)
		errx(2, "usage: neighbours ROUNDS");

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);

	for (long i = 0; i < rounds; i++) {
		innocent();
		guilty(memory + i * STRIDE);
	}
	lines(rounds, memory + size / 2);
	return 0;
}
