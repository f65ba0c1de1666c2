# Reads the runs docs/results/MACHINE/*.json. Prints the page $page, called $name, with its blocks made anew; or for the
# name "chart", the rows to draw. A block lies between the lines <!-- figures: WHAT --> and <!-- end -->, where WHAT is
# "machines", "summary", or a regular expression for the start of cases' names.

# What the README and the chart show, of the machine "gpu", whether Ambi wins or loses.
def headlines: [
    ["launch-empty", "An empty launch"],
    ["launch-alternating-buffers", "One kernel on alternating buffers"],
    ["alloc", "Allocate, launch and release"],
    ["transfer-write-4B", "Write 4 bytes"],
    ["transfer-write-1GiB", "Write 1 GiB from `malloc` memory, on up to 14 threads"],
    ["transfer-read-1GiB", "Read 1 GiB into it, likewise"],
    ["graph-replay", "A kernel of a graph of 100 that depend on each other"],
    ["graph-tiny", "A graph of 32 tiny kernels that read each other's results"],
    ["fused-small", "A graph of 32 small element-wise kernels, fused"],
    ["fused-large", "A graph of 8 large ones, fused"],
    ["step-decoder", "A token of a small transformer"],
    ["step-solver", "A step of conjugate gradients"],
    ["solve", "All its steps, against a check on the host after each"],
    ["step-cnn", "A batch through a convolutional network"],
    ["step-omp", "A step of matching pursuit"],
    ["workloads-mean", "14 workloads from `.spv`, against their source in OpenCL C and in CUDA: the mean"],
    ["workloads-worst", "The worst of those"],
    ["warm-load", "Load a module and get a result, with warm caches"],
    ["cold-load-1-of-100", "With cold caches, using one kernel of 100"],
    ["cold-load-all-of-100", "With cold caches, using all 100"]
];

def refuse(message): "figures: \(message)\n" | halt_error(1);

# Unlike `unique`, this keeps the order.
def distinct: reduce .[] as $item ([]; if any(. == $item) then . else . + [$item] end);

# ---- Cells ----

def fixed($decimals):
    (if . < 0 then "-" else "" end) as $sign
    | fabs * pow(10; $decimals) | round | tostring
    | until(length > $decimals; "0" + .)
    | $sign + (if $decimals == 0 then . else .[:-$decimals] + "." + .[-$decimals:] end);

def figure: fixed(if . >= 100 then 0 elif . >= 10 then 1 else 2 end);

def plain: gsub("(?<mark>[][|*_`<\\\\])"; "\\" + .mark) | gsub("[[:cntrl:]]"; " ");

# These take the rows of one case.
def own_figure: .[0] | if .unit == "ratio" and .speedup then "" else "\(.value | figure) \({us: "µs"}[.unit] // .unit)" end;
def spread: map(.spread | values) | if . == [] then "" else "\(max * 100 | round)%" end;
def speedups(condition): map(select(.baseline_name // "" | condition) | .speedup | figure) | join(" / ");

# ---- Blocks ----

def table: .[:1] + [.[0] | map("---")] + .[1:] | map("| " + join(" | ") + " |") | join("\n");

def by_machine: . as $rows | map(.machine) | unique | reverse[] as $machine | $rows | map(select(.machine == $machine));

def machines:
    [["Machine", "Device", "Driver"], (by_machine | [(.[0].machine | ascii_upcase), (.[0].device | plain),
                                                     (map(.driver | plain) | unique | join(", "))])] | table;

def case_table:
    . as $rows | (map(.baseline_name | values) | distinct) as $baselines
    | [[(.[0].machine | ascii_upcase), "Size", "Ambi", "Spread", "vs " + $baselines[]],
       ((map(.case) | distinct[]) as $case | $rows | map(select(.case == $case))
        | ["`\($case)`", .[0].size, own_figure, spread, ($baselines[] as $baseline | speedups(. == $baseline))])] | table;

def summary:
    map(select(.machine == "gpu")) as $rows | ($rows[0] // refuse("docs/results/gpu/ has no runs")) as $first
    | {opencl: "OpenCL", level_zero: "Level Zero"}[$first.backend] as $api
    | "Speed-ups on \($first.device | plain). Under 1, Ambi is the slower.\n\n"
    + ([["What", "Ambi", "vs plain \($api)", "vs tuned \($api)", "vs CUDA"],
        (headlines[] as [$case, $words] | $rows | map(select(.case == $case))
         | [$words, (if . == [] then "not measured" else own_figure end), speedups(. == $api),
            (map(select(.baseline_name | startswith($api + ", "))
                 | "\(.speedup | figure) (\(.baseline_name | ltrimstr($api + ", ")))") | join(", ")),
            speedups(test("^cu"; "i"))])] | table);

def is_in($what): .case | test("^(\($what))");

def block($what):
    if $what == "machines" then machines
    elif $what == "summary" then summary
    else [map(select(is_in($what))) | by_machine | case_table] | if . == [] then "Not measured." else join("\n\n") end
    end;

def fill_page:
    . as $rows | ($page | split("<!-- figures: ")) as $pieces
    | ($pieces[1:] | map(split(" -->")[0])) as $blocks
    | (first(.[] | select(. as $row | $blocks | any(. as $what | $what == "summary" or ($row | is_in($what))) | not))
       | refuse("\($name) has no block for \(.case)")),
      $pieces[0],
      ($pieces[1:][] | split(" -->")[0] as $what | split("<!-- end -->")
       | if length != 2 then refuse("the block \($what) of \($name) needs one <!-- end -->") else . end
       | "<!-- figures: \($what) -->\n\n\($rows | block($what))\n\n<!-- end -->\(.[1])");

# The chart leaves out the rows that compare Ambi with itself.
def chart_rows:
    [headlines[][0] as $case | .[] | select(.machine == "gpu" and .case == $case)
     | select(.baseline_name | test("^(Ambi|fusion off)") | not)];

def checked:
    (.[] | select(.simulated or (.verified | not)) | refuse("\(.name) in \(.file) has failed, or is simulated")),
    (by_machine | select(map(.device) | unique | length > 1) | refuse("the runs of \(.[0].machine) are of several devices")),
    .;

[inputs | input_filename as $file | .[] | . + {file: $file, machine: ($file | split("/")[-2]), case: (.name | split("/")[0])}]
| checked
| if $name == "chart" then chart_rows else fill_page end
