# Plots curves.dat, as report.awk writes it, to quality.svg: a panel for each family.
stats 'curves.dat' using 1 nooutput
families = STATS_blocks - 1
columns = families < 3 ? families : 3
rows = (families + columns - 1) / columns
set terminal svg size 340 * columns, 270 * rows font 'sans,12' background 'white' noenhanced
set output 'quality.svg'
set multiplot layout rows, columns
set logscale x
set xrange [STATS_min:STATS_max]
set xlabel 'seconds'
set format y '%g%%'
set offsets 0, 0, graph 0.25, graph 0.05
set border 3 linecolor '#666666'
set tics nomirror
set grid linecolor '#cccccc'
set key top right horizontal samplen 2
do for [family = 0:families - 1] {
  stats [*:*] 'curves.dat' index family using (name = strcol(4), peer = strcol(3), $2) nooutput
  set title name
  if (peer eq 'NaN') {
    plot 'curves.dat' index family using 1:2 with steps linewidth 2 linecolor '#1b6ca8' title 'blomers'
  } else {
    plot 'curves.dat' index family using 1:2 with steps linewidth 2 linecolor '#1b6ca8' title 'blomers', \
      '' index family using 1:3 with lines dashtype 2 linewidth 2 linecolor '#c8551b' title "peer's last"
  }
}
