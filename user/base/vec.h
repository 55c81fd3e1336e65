// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Growable arrays. A zeroed one is empty and ready; growing moves the elements. */
#ifndef BRANCHSNOOP_BASE_VEC_H
#define BRANCHSNOOP_BASE_VEC_H

#include <stdlib.h>

#include "base/alloc.h"

#define VEC(type)                   \
	struct {                    \
		type *at;           \
		size_t count, room; \
	}

/* Returns @at, moved if need be so that it has room for @wanted elements of @size bytes. */
static inline void *vec_grown(void *at, size_t *room, size_t wanted, size_t size)
{
	if (likely(at && wanted <= *room))
		return at;
	*room = MAX(wanted, *room * 2 + 4);
	return xreallocarray(at, *room, size);
}

#define vec_reserve(vec, wanted) \
	((vec)->at = vec_grown((vec)->at, &(vec)->room, wanted, sizeof(__typeof__(*(vec)->at))))

#define vec_push(vec, ...)                                                            \
	(vec_reserve(vec, (vec)->count + 1), (vec)->at[(vec)->count] = (__VA_ARGS__), \
	 (void)(vec)->count++)

/* Declares @item, a pointer to each element in turn. */
#define vec_for_each(item, vec)                          \
	for (__typeof__(*(vec)->at) *(item) = (vec)->at; \
	     (item) && (item) < (vec)->at + (vec)->count; (item)++)

#define vec_sort(vec, compare)                                                                  \
	((vec)->count ? qsort((vec)->at, (vec)->count, sizeof(__typeof__(*(vec)->at)), compare) \
		      : (void)0)

#define vec_free(vec) (free((vec)->at), (vec)->at = NULL, (void)((vec)->count = (vec)->room = 0))

#endif
