# Draws the whole solves and the mini-apps of the manual as SVG, side by side, with a bar for each ratio:
#
#   awk -f tools/benchmarks/chart.awk docs/performance.md > docs/performance.svg

function x_of(panel, ratio) { return panel * 420 - 260 + log(ratio / 0.5) / log(2) * 44 }

function trimmed(text) {
  gsub(/^ +| +$|[*`]/, "", text)
  return text
}

function add(panel, name, value) {
  label[panel, ++count[panel]] = trimmed(name)
  ratio[panel, count[panel]] = trimmed(value) + 0
}

function draw(panel, title,    mark, k, y, end, one) {
  one = x_of(panel, 1)
  printf "<text x='%d' y='18' text-anchor='middle' font-weight='bold'>%s</text>\n", one, title
  for (mark = 0.5; mark <= (panel == 1 ? 4 : 16); mark *= 2) {
    printf "<path d='M%.1f 44V%d' stroke='%s'/>", x_of(panel, mark), 50 + count[panel] * step, mark == 1 ? "#555" : "#ddd"
    printf "<text x='%.1f' y='38' text-anchor='middle'>%g×</text>\n", x_of(panel, mark), mark
  }
  for (k = 1; k <= count[panel]; ++k) {
    y = 48 + (k - 0.5) * step
    end = x_of(panel, ratio[panel, k])
    printf "<text x='%d' y='%d' text-anchor='end'>%s</text>", x_of(panel, 0.5) - 8, y + 4, label[panel, k]
    printf "<path d='M%.1f %dH%.1f' stroke-width='10' stroke='%s'/>", one, y, end, (end < one ? "#dd6b20" : "#2b6cb0")
    printf "<text x='%.1f' y='%d'>%.2f</text>\n", (end < one ? one : end) + 5, y + 4, ratio[panel, k]
  }
}

BEGIN { FS = "|"; step = 16 }
/^## / { section = $0 }
section ~ /Whole solves/ && NF == 7 && trimmed($6) ~ /^[0-9.]+$/ { add(1, $2, $6) }
section ~ /Mini-apps/ && NF == 5 && trimmed($3) ~ /^[0-9.]+$/ { add(2, $2, $3) }

END {
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='860' height='%d' ", 60 + count[1] * step
  print "font-family='sans-serif' font-size='12'><rect width='100%' height='100%' fill='white'/>"
  draw(1, "Solves with no options, against the best peer")
  draw(2, "Kernels, against loops vectorised by hand")
  print "</svg>"
}
