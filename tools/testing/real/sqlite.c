// SPDX-License-Identifier: GPL-2.0
/* sqlite SQL: run it on a database in memory, with Debian's static SQLite. */
#include <err.h>
#include <sqlite3.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	sqlite3 *db;

	if (argc != 2)
		errx(2, "usage: sqlite SQL");

	if (sqlite3_open(":memory:", &db) || sqlite3_exec(db, argv[1], NULL, NULL, NULL))
		errx(1, "%s", sqlite3_errmsg(db));

	return sqlite3_close(db);
}
