# Draws promised against real ends. `results` names the raw results of bench-real-end.
set terminal svg size 900,450 font "sans,13" background "white"
set datafile separator "\t"
set datafile missing "-"
set multiplot layout 1,2
set logscale xy 2
set xrange [14:80]
set yrange [14:120]
set xtics (15, 20, 30, 40, 60)
set ytics (15, 20, 30, 40, 60, 100)
set size square
set grid linecolor "#dddddd"
set key bottom right
set xlabel "real end, s"
set ylabel "promised end, s"

# A promise beyond the frame is drawn on its edge.
framed(seconds) = seconds > 120 ? 120 : seconds < 14 ? 14 : seconds
do for [run in "first repeat"] {
  set title run eq "first" ? "A quarter into a first run" : "At the start of a repeat"
  plot x linecolor "#888888" notitle, \
    results using 5:(strcol(4) eq run ? framed($10) : NaN) pointtype 1 pointsize 1 linecolor "#e69f00" title "cautious", \
    results using 5:(strcol(4) eq run ? framed($9) : NaN) pointtype 7 pointsize 0.7 linecolor "#0072b2" title "expected"
}
unset multiplot
