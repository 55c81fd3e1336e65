// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/frames.h"

static bool has_target_frame(const struct profile_path *path)
{
	return path->target && !path->ends_in_target;
}

size_t path_frame_count(const struct profile_path *path)
{
	size_t count = (size_t)path->length + has_target_frame(path) + path->is_rest;

	return MAX(count, 1);
}

struct path_frame path_frame(const struct profile_path *path, size_t index)
{
	if (!index && path->target)
		return (struct path_frame){ path->ends_in_target ? path->places[0] : NULL,
					    path->target->name };
	index -= has_target_frame(path);
	if (index < path->length)
		return (struct path_frame){ path->places[index], NULL };
	return (struct path_frame){ NULL, path->is_rest ? REST_NAME : UNKNOWN_NAME };
}
