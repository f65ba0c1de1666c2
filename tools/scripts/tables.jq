# Reads the tables docs/results/NAME.json, each a list of rows whose keys are the columns' heads. Prints the page $page
# with each block between the lines <!-- table: NAME --> and <!-- end --> made anew.

def refuse(message): "figures: \(message)\n" | halt_error(1);

def table:
    (.[0] | keys_unsorted) as $heads
    | [$heads, ($heads | map("---")), (.[] | [.[$heads[]] | tostring])] | map("| " + join(" | ") + " |") | join("\n");

([inputs | {key: (input_filename | split("/")[-1] | rtrimstr(".json")), value: .}] | from_entries) as $tables
| $page | split("<!-- table: ")
| .[0],
  (.[1:][] | split(" -->")[0] as $name | split("<!-- end -->")
   | if length < 2 then refuse("the table \($name) needs an <!-- end -->") else . end
   | ($tables[$name] // refuse("there is no docs/results/\($name).json") | table) as $table
   | "<!-- table: \($name) -->\n\n\($table)\n\n<!-- end -->\(.[1:] | join("<!-- end -->"))")
