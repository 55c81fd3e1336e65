# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What a release is made of, and the slow checks of it.

TARBALL := $(BUILD)/branchsnoop-$(VERSION).tar.gz

.PHONY: dist deb check-release
dist:
	$(call say,DIST,$(TARBALL))
	$(Q)tools/packaging/make-tarball $(TARBALL)

deb: dist
	$(call need_tools,dpkg-buildpackage dh)
	$(Q)tools/packaging/make-deb $(TARBALL)

check-release:
	$(Q)tools/setup build test lab arm64 static release
	$(Q)BUILD=$(BUILD) tests/run release
