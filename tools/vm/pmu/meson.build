# SPDX-License-Identifier: GPL-2.0-or-later
i386_ss.add(files('amd.c', 'count.c', 'intel.c', 'price.c', 'registers.c'))
