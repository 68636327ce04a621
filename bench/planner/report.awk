# Prints the table of the raw results, and writes the plot's curves to the file `curves`.
# A row is: family, problem, solver, seed, time limit, threads, best known or 0, seconds, makespan, bound.
BEGIN { FS = "\t" }

function enlist(list, item) {
  if ((list, item) in listed) return
  listed[list, item]
  member[list, ++size[list]] = item
}

{
  enlist("families", $1); enlist("problems " $1, $2); enlist("solvers " $1, $3); enlist("threads", $6)
  run = $2 SUBSEP $3 SUBSEP $4 SUBSEP $5 SUBSEP $6
  enlist("runs " $2 $3, run)
  limit[run] = $5 + 0
  best_known[$2] = $7 + 0
  if ($10 > bound[$2]) bound[$2] = $10 + 0
  if ($3 == "heft") heft[$2] = $9 + 0
  if ($5 > longest) longest = $5 + 0
  if ($3 == "peer" && $5 > peer_limit) peer_limit = $5 + 0
  if ($9 == "none") next
  time[run, ++gains[run]] = $8 + 0
  makespan[run, gains[run]] = $9 + 0
}

function reference(family, problem) {
  return family == "pools" ? heft[problem] : best_known[problem] > 0 ? best_known[problem] : bound[problem]
}

function reference_name(family) {
  return family == "pools" ? "HEFT" : best_known[member["problems " family, 1]] > 0 ? "best known" : "lower bound"
}

# 0 if the run had no plan by then. The plan that a run ends with counts as of its limit.
function makespan_at(run, moment,    i) {
  for (i = gains[run] + 0; i > 0; --i) if (time[run, i] <= moment || moment == limit[run]) return makespan[run, i]
  return 0
}

# The mean over problems of the mean over runs, in percent above the reference. `covered` is set to
# the number of problems that had a plan.
function gap(family, solver, moment,    p, r, problem, run, value, sum, count, total) {
  covered = 0
  for (p = 1; p <= size["problems " family]; ++p) {
    problem = member["problems " family, p]
    sum = count = 0
    for (r = 1; r <= size["runs " problem solver]; ++r) {
      run = member["runs " problem solver, r]
      value = solver == "heft" ? heft[problem] : limit[run] >= moment ? makespan_at(run, moment) : 0
      if (value > 0) { sum += value; ++count }
    }
    if (count > 0) { total += 100 * (sum / count / reference(family, problem) - 1); ++covered }
  }
  return covered > 0 ? total / covered : 0
}

function cell(family, solver, moment,    text) {
  text = sprintf("%.2f%%", gap(family, solver, moment))
  if (covered == 0) return "-"
  return covered < size["problems " family] ? text " (" covered " of " size["problems " family] ")" : text
}

function print_table(    f, family) {
  print "| family | problems | above | HEFT | peer" (peer_limit ? ", " peer_limit " s" : "") " | 1 s | 3 s | 10 s |"
  print "| --- | --: | --- | --: | --: | --: | --: | --: |"
  for (f = 1; f <= size["families"]; ++f) {
    family = member["families", f]
    print "| " family " | " size["problems " family] " | " reference_name(family) " | " cell(family, "heft", 0) " | " \
      cell(family, "peer", peer_limit) " | " cell(family, "blomers", 1) " | " cell(family, "blomers", 3) " | " \
      cell(family, "blomers", 10) " |"
  }
}

# How much longer a variant's plans are than ours, in points, with the 95% interval of the paired runs.
function loss(family, solver,    p, r, problem, key, ours, difference, count, sum, squares, t) {
  for (p = 1; p <= size["problems " family]; ++p) {
    problem = member["problems " family, p]
    for (r = 1; r <= size["runs " problem solver]; ++r) {
      split(member["runs " problem solver, r], key, SUBSEP)
      ours = makespan_at(problem SUBSEP "blomers" SUBSEP key[3] SUBSEP key[4] SUBSEP key[5], longest)
      if (key[4] + 0 != longest || ours == 0) continue
      difference = 100 * (makespan_at(member["runs " problem solver, r], longest) - ours) / reference(family, problem)
      ++count; sum += difference; squares += difference ^ 2
    }
  }
  if (solver == "blomers" || count < 5) return ""
  t = 1.96 + 2.4 / (count - 1) + 3.4 / (count - 1) ^ 2  # Student's, to within 0.01
  return sprintf(" (%+.2f ± %.2f)", sum / count, t * sqrt((squares - sum ^ 2 / count + 1e-12) / (count - 1) / count))
}

function print_ablation(    f, s, solver, head, rule, line) {
  for (f = 1; f <= size["families"]; ++f) {
    head = head " " member["families", f] " |"
    rule = rule " --: |"
    for (s = 1; s <= size["solvers " member["families", f]]; ++s) {
      solver = member["solvers " member["families", f], s]
      if (solver != "heft" && solver != "peer") enlist("variants", solver)
    }
  }
  if (size["variants"] < 2) return
  print "\n| at " longest " s |" head "\n| --- |" rule
  for (s = 1; s <= size["variants"]; ++s) {
    line = "| " member["variants", s] " |"
    for (f = 1; f <= size["families"]; ++f) {
      line = line " " cell(member["families", f], member["variants", s], longest) \
        loss(member["families", f], member["variants", s]) " |"
    }
    print line
  }
}

# A block for each family: its title, and the seconds with the gaps of blomers and the peer.
function write_curves(    f, family, step, moment, ours, peer) {
  for (f = 1; f <= size["families"]; ++f) {
    family = member["families", f]
    peer = gap(family, "peer", peer_limit)
    if (covered < size["problems " family]) peer = "NaN"
    for (step = 40; step >= 0; --step) {
      moment = longest / 10 ^ (step / 16)
      ours = gap(family, "blomers", moment)
      if (covered == size["problems " family]) print moment, ours, peer, "\"" family ", above " reference_name(family) "\"" > curves
    }
    print "\n" > curves
  }
}

END {
  if (size["threads"] > 1) print "These results mix several numbers of threads.\n"
  print_table()
  print_ablation()
  write_curves()
}
