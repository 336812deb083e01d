#include <limits.h>
#include <stddef.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum shape { DOT, LINE = 4, BOX };

struct figure {
  enum shape kind;
  unsigned hidden : 1;
  long size[2];
};

/* The longer side, or -1. */
long extent(const struct figure *f) {
  long result = -1;
  switch (f->kind) {
  case LINE:
    result = f->size[0];
    break;
  case BOX:
    result = MAX(f->size[0], f->size[1]);
    break;
  default:
    result &= ~LONG_MIN;
  }
  return !f->hidden ? result : 0;
}
