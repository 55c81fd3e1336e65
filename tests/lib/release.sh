# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the checks of a release share.

# make_debian_root FOLDER PACKAGE,... [OPTION...]: Debian 12 from this machine's own mirror.
make_debian_root() {
	local source
	# shellcheck disable=SC2016 # apt's variables
	source=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
		'Identifier: Packages' 'Release: bookworm' 'Origin: Debian' | sed -n 1p)
	[[ $source ]] || fail "apt knows no mirror of Debian 12: run apt-get update"
	mmdebstrap --quiet --include="$2" "${@:3}" bookworm "$1" "$source"
}

# A make that inherits nothing from the one that runs the tests.
fresh_make() {
	env -u BUILD -u MAKEFLAGS -u MAKELEVEL make -s -j"$(nproc)" "$@"
}

# The path of a release's file, with SEPARATOR before the version and ENDING after it.
release_file() {
	echo "$BUILD_DIR/$("$BRANCHSNOOP" --version | tr ' ' "$1")$2"
}
