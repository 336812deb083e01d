panic() { printf "thread 'main' panicked at m.rs:%s:\n%s\n" "$1" "$2" >&2; exit 101; }
grep -q index "$1" && panic 10:5 "index out of bounds: the len is 3 but the index is 7"
grep -q divide "$1" && panic 99:9 "attempt to divide by zero"
grep -q crash "$1" && kill -SEGV $$
true
