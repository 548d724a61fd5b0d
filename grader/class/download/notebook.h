/* Reads the files and programs that the cells of a Jupyter or Colab notebook hold. Nothing in it is run. */
#pragma once

#include <glib.h>

#define NOTEBOOK_DRAFTS "overwritten/"

typedef struct {
    char *path;    /* relative, with no empty, "." or ".." part. No two files share one. */
    GString *text; /* NULL for a cell that holds a kernel in a form that is not read */
} NotebookFile;

/* Returns NotebookFile *, or NULL if the text is no notebook. A program with no name of its own is called
 * cell-N.cu, and a file that a later cell replaces with another program is kept as cell-N/NAME. If it is
 * replaced with the same kernels, that path lies under NOTEBOOK_DRAFTS. */
GPtrArray *notebook_files(const char *text, size_t size);
