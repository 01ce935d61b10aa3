/* A first-fit allocator over a static arena. Free neighbours are merged while it looks for room. */
#include <stddef.h>
#include <stdint.h>

#define HEAP_CELLS 256
#define HEAP_HANDLES 16

/* A block is one header cell and the cells after it. */
static struct cell {
  uint16_t cells;
  uint16_t used;
  uint32_t padding;
} arena[HEAP_CELLS] = {{HEAP_CELLS, 0, 0}};

static void *handles[HEAP_HANDLES];

static void *heap_allocate(size_t bytes) {
  size_t wanted = 1 + (bytes + sizeof(struct cell) - 1) / sizeof(struct cell);
  for (size_t at = 0; at < HEAP_CELLS; at += arena[at].cells) {
    struct cell *block = &arena[at];
    if (block->used) continue;
    while (at + block->cells < HEAP_CELLS && !block[block->cells].used) block->cells += block[block->cells].cells;
    if (block->cells < wanted) continue;
    if (block->cells > wanted) block[wanted] = (struct cell){(uint16_t)(block->cells - wanted), 0, 0};
    *block = (struct cell){(uint16_t)wanted, 1, 0};
    return block + 1;
  }
  return NULL;
}

static void heap_free(void *memory) {
  if (memory != NULL) ((struct cell *)memory - 1)->used = 0;
}

/* Gives a handle a new block, or with 0 bytes only frees its old one. */
void *heap_request(unsigned handle, size_t bytes) {
  heap_free(handles[handle]);
  return handles[handle] = bytes > 0 ? heap_allocate(bytes) : NULL;
}
