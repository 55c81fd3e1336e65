# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Files that the assembler embeds, which the compiler's lists of dependencies do not show.

$(BUILD)/obj/user/view/export/html/page.o: $(addprefix user/view/export/html/page.,css js)
