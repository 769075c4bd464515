# SPDX-License-Identifier: GPL-2.0
# Number the patches of all bases alike, renaming as few files as can be. No base
# has its order changed. The input, with mainline first and tabs between fields:
#
#	BASE patch NAME DATE SUBJECT OLD-NAME
#	BASE omitted SUBJECT
#
# The output is "BASE NAME NEW-NAME OLD-NAME".

function fail(message) {
	print "error: " message >"/dev/stderr"
	exit failed = 1
}

$2 == "omitted" { omitted[$1, $3] }

$2 == "patch" {
	if ($3 !~ /^(0[1-9]|[1-9][0-9])[0-9][0-9]-/)
		fail("patches/" $1 "/" $3 ": its number is in no topic")
	if (($1, $5) in has)
		fail("patches/" $1 " has two patches called '" $5 "'")
	if ($1 != base[bases])
		base[++bases] = $1
	has[$1, $5]
	topic = substr($3, 1, 2) + 0
	if (topic > topics)
		topics = topic
	list[bases, topic, ++size[bases, topic]] = NR
	name[NR] = $3
	date[NR] = $4
	subject[NR] = $5
	old[NR] = $6
	was[NR] = substr($6, 1, 2) + 0 == topic ? substr($6, 3, 2) + 0 : 0
	if (bases == 1 && was[NR])
		holder[topic, was[NR], $4] = $5
	if (!($5 in slug))
		slug[$5] = substr($3, 5)
}

# What a patch is called on mainline. One that was reworded there is known by its
# number and date, and keeps its place on the other bases until that is carried.
function identity(b, topic, patch,	model) {
	model = holder[topic, was[patch], date[patch]]
	if (model == "" || (base[1], subject[patch]) in has ||
	    (base[b], model) in has || (base[b], model) in omitted)
		return subject[patch]
	return model
}

# Merge the bases' lists into rows, and return how many. Next is a patch that no
# base has further down; where the orders disagree there is none, and some patch
# gets two rows. keeps[ROW, NUMBER] counts the files that already have NUMBER.
function merge(topic,	b, i, at, later, rows, patch, rank, best, best_rank) {
	for (b = 1; b <= bases; b++) {
		at[b] = 1
		for (i = 1; i <= size[b, topic]; i++) {
			patch = list[b, topic, i]
			id[patch] = identity(b, topic, patch)
			later[id[patch]] += i > 1
		}
	}
	for (;;) {
		best = 0
		for (b = 1; b <= bases; b++) {
			patch = list[b, topic, at[b]]
			rank = was[patch] + (later[id[patch]] ? 100 : 0)
			if (patch && (!best || rank < best_rank)) {
				best = patch
				best_rank = rank
			}
		}
		if (!best)
			return rows
		rows++
		for (b = 1; b <= bases; b++) {
			patch = list[b, topic, at[b]]
			if (!patch || id[patch] != id[best])
				continue
			row[patch] = rows
			keeps[rows, was[patch]]++
			later[id[list[b, topic, ++at[b]]]]--
		}
	}
}

# Give the rows rising numbers: those that keep most names, and of them the lowest.
# kept[R, N] is the most that rows R and up can keep with numbers N and up.
function choose(rows,	r, n, kept, take) {
	for (r = rows; r >= 1; r--) {
		for (n = 99 - rows + r; n >= 1; n--) {
			kept[r, n] = keeps[r, n] + kept[r + 1, n + 1]
			take[r, n] = kept[r, n] >= kept[r, n + 1] + 0
			if (!take[r, n])
				kept[r, n] = kept[r, n + 1]
		}
	}
	for (r = n = 1; r <= rows; n++)
		if (take[r, n])
			number[r++] = n
}

END {
	if (failed)
		exit 1
	for (topic = 1; topic <= topics; topic++) {
		split("", keeps)
		rows = merge(topic)
		if (rows > 99)
			fail("topic " topic " has more than 99 patches")
		choose(rows)
		for (b = 1; b <= bases; b++) {
			for (i = 1; i <= size[b, topic]; i++) {
				patch = list[b, topic, i]
				printf "%s\t%s\t%02d%02d%s\t%s\n", base[b], name[patch], topic,
				       number[row[patch]], slug[subject[patch]], old[patch]
			}
		}
	}
}
