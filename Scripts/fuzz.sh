#!/bin/sh
# Usage: fuzz.sh SECONDS [TARGET...]. Each target's corpus, and any input that fails, stay in .build/fuzz/TARGET.
# To try such an input again: .build/fuzz/release/Fuzz TARGET FILE
set -eu

seconds=$1
shift
WITH_FUZZER=1 swift build --configuration release --product Fuzz --scratch-path .build/fuzz \
    -Xswiftc -sanitize=fuzzer,address -Xswiftc -enable-testing -Xswiftc -use-ld=lld
# Swift's own crash handler trips the sanitizer, and libFuzzer prints the stack anyway.
export SWIFT_BACKTRACE=enable=no
fuzzer=$PWD/.build/fuzz/release/Fuzz
targets=${*:-$("$fuzzer")}
status=0
for target in $targets; do
    mkdir -p ".build/fuzz/$target" && cd ".build/fuzz/$target"
    "$fuzzer" "$target"
    # Foundation leaks a little when it gives up on a property list.
    leaks=$([ "$target" = plist ] && echo 0 || echo 1)
    if ASAN_OPTIONS=detect_leaks=$leaks "$fuzzer" "$target" corpus -dict=words -max_total_time="$seconds" -max_len=4096 -timeout=20 2>log; then
        echo "$target: $(awk '/INITED/ { first = $4 } /DONE/ { print substr($1, 2), "runs, from", first, "edges to", $4 }' log)"
    else
        echo "$target FAILED; see $PWD/log"
        grep -v '^#' log | tail -n 60 | swift demangle --simplified
        status=1
    fi
    cd ../../..
done
exit $status
