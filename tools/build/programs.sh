#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# programs.sh selftests|perf|bench|stress|plain|emulator|real: build that part of this
# repository for the guest, and print its folder, laid out as the guest's root.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

part=$1
source=$("$BUILD/source.sh")
userspace=$("$BUILD/sysroot.sh")
cc=(ccache "$TRIPLET-gcc" --sysroot="$userspace/sysroot")
cd "$TOP"

case $part in
selftests) dirs=("$SELFTESTS") ;;
perf) dirs=(tools/testing/perf) ;;
bench) dirs=(tools/bench) ;;
emulator) dirs=(tools/testing/emulator) ;;
real) dirs=(tools/testing/real) ;;
stress) dirs=(tools/testing/stress "$SELFTESTS") ;;
plain) dirs=(tools/testing/plain "$SELFTESTS/lib") ;;
*) die "unknown part '$part'" ;;
esac

# program NAME FILE...: from C sources and objects. The array flags is for the compiler.
program() {
	local file objects=()

	for file in "${@:2}"; do
		if [[ $file = *.c ]]; then
			clean_env "${cc[@]}" -O2 -g -fno-omit-frame-pointer -pthread -Wall -Werror "${flags[@]}" \
				-I"$SELFTESTS" -I"$source/${SELFTESTS%/*}" -c "$file" -o "$SCRATCH/${file##*/}.o"
			file=$SCRATCH/${file##*/}.o
		fi
		objects+=("$file")
	done
	clean_env "${cc[@]}" -pthread "${objects[@]}" -l:liblzma.a -o "$bin/$1"
}

# Debian strips its programs, but not the static libraries that they are made of.
real_programs() {
	local python archive

	python=$(basename "$userspace"/sysroot/usr/include/python3.*)
	(cd "$SCRATCH" && logged "real-$ARCH" "$BUILD/apt.sh" get download "lib$python-dev" libsqlite3-dev)
	for archive in "$SCRATCH"/*.deb; do
		dpkg-deb -x "$archive" "$SCRATCH"
	done

	flags=(-isystem "$userspace/sysroot/usr/include/$python" -idirafter "$SCRATCH/usr/include")
	program python "${dirs[0]}/python.c" "$SCRATCH/usr/lib/$python"/config-*/"lib$python.a" \
		-no-pie -lexpat -lz -lm
	program sqlite "${dirs[0]}/sqlite.c" "$SCRATCH/usr/lib/$TRIPLET/libsqlite3.a" -lm
}

build() {
	local bin=$1/usr/local/bin file name flags=()

	stage "building ${dirs[0]} ($BASE, $ARCH)"
	make_scratch
	mkdir -p "$bin" "$1/opt/$part"
	find "${dirs[0]}" -maxdepth 1 -type f ! -name '*.[ch]' -exec cp -t "$1/opt/$part" {} +
	[ ! -d "${dirs[0]}/data" ] || cp -r "${dirs[0]}/data" "$1/opt/$part"

	case $part in
	selftests)
		make_selftests "$source" "$SCRATCH" CC="${cc[*]}" USERCFLAGS=-Werror
		cp "$SCRATCH"/inherit_!(*.o) "$1/opt/selftests"
		;;
	stress)
		make_selftests "$source" "$SCRATCH" CC="${cc[*]}" USERCFLAGS=-Werror helpers
		program stress "${dirs[0]}"/*.c "$SCRATCH"/lib/*.o
		;;
	real) real_programs ;;
	plain) program plain "${dirs[0]}"/*.c "$SELFTESTS"/lib/{event,record,ring,sys}.c -static ;;
	*)
		# NAME.c is a program, and NAME_*.c are its other files.
		for file in "${dirs[0]}"/*.c; do
			name=$(basename "$file" .c)
			[[ $name = *_* && -e ${dirs[0]}/${name%%_*}.c ]] ||
				program "$name" "$file" "${dirs[0]}/$name"_*.c
		done
		;;
	esac
}

cached "$part-${source##*/}-$ARCH-$({
	digest_dirs "${dirs[@]}"
	echo "${userspace##*/}"
	cat "$BUILD/programs.sh"
	"$TRIPLET-gcc" --version
} | digest)" build
