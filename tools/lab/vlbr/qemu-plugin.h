// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Debian ships no qemu-plugin.h; these are the calls of plugin API version 1 (QEMU 7.2). */
#ifndef VLBR_QEMU_PLUGIN_H
#define VLBR_QEMU_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#define QEMU_PLUGIN_CB_NO_REGS 0

struct qemu_plugin_tb;
struct qemu_plugin_insn;

typedef void qemu_translate_fn(uint64_t id, struct qemu_plugin_tb *tb);
typedef void qemu_execute_fn(unsigned int cpu, void *data);
typedef void qemu_reset_fn(uint64_t id);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, qemu_translate_fn *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb, qemu_execute_fn *callback,
					  int flags, void *data);
void qemu_plugin_reset(uint64_t id, qemu_reset_fn *callback);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *insn);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);

/* What QEMU looks for in a plugin. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

#endif
