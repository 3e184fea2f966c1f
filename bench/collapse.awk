# Folds `perf script -F comm,period,ip,sym,dso` by the collapsers' rules, to check exports against.
function flush() {
  if (comm != "") weights[comm stack] += period
  comm = stack = ""
}
/^\t/ {
  name = $2
  if (name == "[unknown]" && $NF != "([unknown])") {
    name = substr($NF, 2, length($NF) - 2)
    sub(/.*\//, "", name)
    name = "[" name "]"
  }
  stack = ";" name stack
  next
}
NF { flush(); comm = $1; period = $NF }
END { flush(); for (key in weights) printf "%s %.0f\n", key, weights[key] }
