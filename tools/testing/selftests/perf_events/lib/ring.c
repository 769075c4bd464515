// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "ring.h"
#include "sys.h"

int ring_map(struct ring *ring, int fd, size_t size)
{
	void *mem;

	ring->size = size < page_size() ? page_size() : size;
	mem = mmap(NULL, page_size() + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mem == MAP_FAILED)
		return -errno;
	ring->page = mem;
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, page_size() + ring->size);
	ring->page = NULL;
}

static void ring_copy(const struct ring *ring, __u64 pos, void *to, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t offset = pos & (ring->size - 1);
	size_t first = size < ring->size - offset ? size : ring->size - offset;

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

int ring_next(struct ring *ring, union record_buffer *buf)
{
	/* Pairs with the kernel's barrier between the data and data_head. */
	__u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	__u64 tail = ring->page->data_tail;
	size_t size;

	if (head == tail)
		return 0;

	ring_copy(ring, tail, buf, sizeof(buf->header));
	size = buf->header.size;
	if (size <= sizeof(buf->header) || size % 8 || size > head - tail ||
	    head - tail > ring->size)
		return complain("record of type %u has size %zu, with tail %llu and head %llu",
				buf->header.type, size, tail, head);
	ring_copy(ring, tail, buf, size);

	/* The kernel may overwrite the record once it sees data_tail. */
	__atomic_store_n(&ring->page->data_tail, tail + size, __ATOMIC_RELEASE);
	return 1;
}
