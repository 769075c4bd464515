# SPDX-License-Identifier: GPL-2.0-or-later
# The only devices that QEMU is built with
CONFIG_I440FX=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_SERIAL=y
