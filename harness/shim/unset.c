/* Fills fresh heap memory with a word by which the harness knows a value that was never set. */
#include "harness/shim/shim.h"

#include <wchar.h>

#define SANITIZER_FILL_WORD 0xBEBEBEBEU
#define MAX_FILLED_BYTES (16U << 20)

/* The sanitizer can fill fresh memory only with one byte, and four equal bytes are common in an image. So it
 * marks the first word, which it does not for calloc, and then calls this. */
void __sanitizer_malloc_hook(void *memory, size_t size) {
    if (size < sizeof(uint32_t) || *(uint32_t *)memory != SANITIZER_FILL_WORD)
        return;
    size = size < MAX_FILLED_BYTES ? size : MAX_FILLED_BYTES;
    wmemset(memory, (wchar_t)SHIM_UNSET_HEAP_WORD, size / sizeof(wchar_t));
    for (size_t i = size - size % sizeof(wchar_t); i < size; i++)
        ((volatile uint8_t *)memory)[i] = (uint8_t)SHIM_UNSET_HEAP_WORD;
}
