// SPDX-License-Identifier: GPL-2.0
/*
 * xzmt FILE BYTES: compress the start of FILE in four threads, as xz -T4 does. It is
 * linked with Debian's static liblzma which, unlike xz itself, has its symbols.
 */
#include <err.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS	4

int main(int argc, char **argv)
{
	lzma_mt options = { .threads = THREADS, .preset = 6, .check = LZMA_CHECK_CRC64 };
	lzma_stream stream = LZMA_STREAM_INIT;
	size_t size;
	lzma_ret ret;
	FILE *file;
	void *in;

	if (argc != 3)
		errx(2, "usage: xzmt FILE BYTES");

	size = atol(argv[2]);
	in = malloc(size);
	file = fopen(argv[1], "r");
	if (!in || !file || fread(in, 1, size, file) != size)
		errx(1, "cannot read %zu bytes of %s", size, argv[1]);

	options.block_size = size / THREADS + 1;
	stream.next_in = in;
	stream.avail_in = size;
	stream.avail_out = 2 * size + BUFSIZ;
	stream.next_out = malloc(stream.avail_out);

	ret = lzma_stream_encoder_mt(&stream, &options);
	while (ret == LZMA_OK)
		ret = lzma_code(&stream, LZMA_FINISH);
	if (ret != LZMA_STREAM_END)
		errx(1, "liblzma failed with %d", ret);

	lzma_end(&stream);
	return 0;
}
