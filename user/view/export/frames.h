// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A profile's path as the stack of frames that flame graphs show. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_FRAMES_H
#define BRANCHSNOOP_VIEW_EXPORT_FRAMES_H

#include "analysis/profile/profile.h"
#include "view/export/name.h"

struct path_frame {
	struct site *site; /* or NULL */
	const char *name; /* untrusted; NULL if the frame goes by its site's name */
};

/* A rest has a frame that says so. A target that is no function has one of its own, innermost. */
size_t path_frame_count(const struct profile_path *path);

/* The innermost is 0. */
struct path_frame path_frame(const struct profile_path *path, size_t index);

static inline const char *name_of_frame(struct location_text *out, struct path_frame frame)
{
	return frame.name ? name_escape(out, frame.name) : name_of_function(out, frame.site);
}

#endif
