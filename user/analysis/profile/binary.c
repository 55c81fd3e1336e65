// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/profile/binary.h"

#include "base/text.h"
#include "symbol/machine.h"

/* symbol/named.c gives such an image one endless function, or none. */
static bool came_by_name(const struct site *site)
{
	const struct image *image = site->image;

	return site->symbol ? site->symbol->size == UINT64_MAX
			    : !image->symbols.count && !image->build_id.size && image->fd < 0 &&
				      site->offset == site->addr;
}

static struct binary *add_binary(struct binaries *binaries, struct binary model)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	*binary = model;
	binary->start = UINT64_MAX;
	binary->index = binaries->all.count;
	vec_push(&binaries->all, binary);
	return binary;
}

static struct binary *find_by_name(struct binaries *binaries, const struct site *site)
{
	const char *name = site->image && *site->image->name ? site->image->name : NULL;
	bool is_kernel = name ? site->kind == CODE_KERNEL : is_kernel_address(site->addr);
	uint64_t key = name ? hash_text(0, name) : 0;
	struct binary *binary = map_get(&binaries->by_name, key, is_kernel);

	if (!binary) {
		binary = add_binary(binaries, (struct binary){ name, .is_kernel = is_kernel });
		map_put(&binaries->by_name, key, is_kernel, binary);
	}
	return binary;
}

static struct binary *add_image(struct binaries *binaries, const struct site *site,
				const struct sample *sample)
{
	struct binary *binary =
		add_binary(binaries, (struct binary){ site->image->name, site->image,
						      .is_kernel = site->kind == CODE_KERNEL,
						      .base = site->addr - site->offset });
	struct file_mapping mapping;

	if (sample && machine_mapping_at(sample->machine, sample->pid, site->addr, &mapping) &&
	    mapping.start - mapping.offset == binary->base) {
		binary->start = mapping.start;
		binary->end = mapping.start + mapping.size;
	}
	return binary;
}

struct binary *binaries_find(struct binaries *binaries, const struct site *site,
			     const struct sample *sample)
{
	uint64_t image = (uintptr_t)site->image, ring = !image && is_kernel_address(site->addr);
	struct binary *binary = map_get(&binaries->by_image, image, ring);

	if (unlikely(!binary)) {
		binary = site->image && !came_by_name(site) ? add_image(binaries, site, sample)
							    : find_by_name(binaries, site);
		map_put(&binaries->by_image, image, ring, binary);
	}

	uint64_t addr = binary_address(binary, site);

	binary->start = MIN(binary->start, addr);
	binary->end = MAX(binary->end, addr + (addr != UINT64_MAX));
	return binary;
}

void binaries_free(struct binaries *binaries)
{
	vec_for_each(binary, &binaries->all)
		free(*binary);
	vec_free(&binaries->all);
	map_free(&binaries->by_image);
	map_free(&binaries->by_name);
}
