// SPDX-License-Identifier: GPL-2.0
/* Debian's Python, from its static library, which has the symbols that python3 lacks. */
#include <Python.h>

int main(int argc, char **argv)
{
	return Py_BytesMain(argc, argv);
}
