# Reads the counts of test-i915, and prints the table of submissions in docs/level-zero.md as tables.jq takes it.

def models: [["xe", "Iris Xe"], ["a770", "A770"], ["b580", "B580"], ["max", "Max 1550"]];

# A title, an expression for the names of the counts that it stands for, and their size.
def rows: [
    ["A launch, or a replay of one", "^(launch|replay)$"],
    ["The same, and a finish", "^finished-"],
    ["A replay of 20 kernels, and a finish", "^long-replay$"],
    ["The same after a new value", "^updated-replay$"],
    ["A write, a launch and a read, blocking or with a finish: 64 bytes", "round-trip$", 64],
    ((1, 3, 16) | ["\(.) MiB", "round-trip$", . * 1048576])
];

# Where the counts of one cell differ, it shows them all.
def cell:
    map("\(.ambi)" + (if .plain then " (\(.plain))" else "" end))
    | if . == [] then error("a count is missing") elif unique | length == 1 then .[0] else join(" / ") end;

[rows[] as [$title, $names, $size] | map(select((.name | test($names)) and .size == $size))
 | {Submissions: $title} + ([models[] as [$model, $head] | {($head): map(select(.model == $model)) | cell}] | add)]
