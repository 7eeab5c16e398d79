// A Mamdani output's merged set as one number, and bounds on that number where the levels are open.

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b));
const reversed = (numbers) => [...numbers].reverse();
const clipped = (number, [low, high]) => Math.min(Math.max(number, low), high);
const cellsOf = (edges, measure) => edges.slice(1).map((end, at) => measure(edges[at], end));

function runningSums(numbers) {
  let total = 0;
  return numbers.map((number) => (total += number));
}

/** The merged degree at one place, from each layer's level and its term's degree there. */
function merge(set, levels, degrees) {
  return levels.reduce((below, level, at) => (level ? set.withLayer([below, level, degrees[at]])[0] : below), 0);
}

function defuzzify(set, levels) {
  if (set.exact) return clipped(exactCentroid(set, levels), set.range);
  const byArea = set.method === "centroid" || set.method === "bisector";
  return clipped(byArea ? ofArea(set, levels) : ofMaxima(set, levels), set.range);
}

/** Each slab is filled up to the highest level of its layers. Its area and moment are polynomials in that. */
function exactCentroid({ exact, range: [low, high] }, levels) {
  let area = 0;
  let moment = 0;
  for (const [layers, [foot, height, area1, area2, moment1, moment2, moment3]] of exact) {
    const filled = clipped((greatest(layers.map((at) => levels[at])) - foot) / height, [0, 1]);
    area += (filled * area2 + area1) * filled;
    moment += ((filled * moment3 + moment2) * filled + moment1) * filled;
  }
  return low + (high - low) * (moment / area);
}

function ofArea(set, levels) {
  const { edges } = set;
  set.middles ??= cellsOf(edges, (start, end) => start / 2 + end / 2);
  set.atMiddles ??= set.middles.map((middle) => set.degrees([middle]));
  const heights = set.atMiddles.map((degrees) => merge(set, levels, degrees));
  const top = greatest(heights);
  const areas = heights.map((height, at) => (height / top) * (edges[at + 1] - edges[at]));
  if (set.method === "centroid") return sum(areas.map((area, at) => area * set.middles[at])) / sum(areas);
  // Between two equal lumps any value halves the area, so the middle of the gap is taken.
  return (halfway(set, areas, edges) + halfway(set, reversed(areas), reversed(edges))) / 2;
}

function halfway({ tolerance }, areas, edges) {
  const passed = runningSums(areas);
  const half = passed[passed.length - 1] * (0.5 - tolerance);
  const cell = passed.findIndex((area) => area >= half);
  return edges[cell + 1] - ((passed[cell] - half) / areas[cell]) * (edges[cell + 1] - edges[cell]);
}

/** The start and the end of each stretch where the set is highest, by bisection between two edges. */
function maximaOf(set, levels) {
  const { edges } = set;
  set.atEdges ??= edges.map((edge) => set.degrees([edge]));
  const heights = set.atEdges.map((degrees) => merge(set, levels, degrees));
  const top = greatest(heights) * (1 - set.tolerance);
  function border(inside, outside = inside) {
    for (let step = 0; step < set.halvings; step++) {
      const middle = inside / 2 + outside / 2;
      if (merge(set, levels, set.degrees([middle])) >= top) inside = middle;
      else outside = middle;
    }
    return inside;
  }
  const stretches = [];
  heights.forEach((height, at) => {
    if (height < top) return;
    if (!(heights[at - 1] >= top)) stretches.push([border(edges[at], edges[at - 1])]);
    if (!(heights[at + 1] >= top)) stretches[stretches.length - 1].push(border(edges[at], edges[at + 1]));
  });
  return stretches;
}

function ofMaxima(set, levels) {
  const stretches = maximaOf(set, levels);
  const first = stretches[0][0];
  const last = stretches[stretches.length - 1][1];
  switch (set.method) {
    case "smallest of maxima":
      return first;
    case "largest of maxima":
      return last;
    case "smallest magnitude of maxima":
      return stretches.map((own) => clipped(0, own)).reduce((a, b) => (Math.abs(b) < Math.abs(a) ? b : a));
    case "largest magnitude of maxima":
      return last > -first ? last : first;
    case "middle of first maximum":
      return sum(stretches[0]) / 2;
  }
  const widths = stretches.map(([start, end]) => Math.max((end - start) / (set.range[1] - set.range[0]), set.pointWidth));
  return sum(stretches.map((own, at) => (widths[at] * sum(own)) / 2)) / sum(widths);
}

/** `ends` holds each level's least and greatest in turn. The bounds hold for every set in between. */
function defuzzifyBounds(set, ends) {
  const { coarse, method, range } = set;
  const sides = (both) => [0, 1].map((side) => both.filter((_, at) => at % 2 === side));
  set.overCells ??= cellsOf(coarse, (start, end) => sides(set.degreeBounds([start, end])));
  const [least, most] = sides(ends).map((levels, side) => set.overCells.map((cell) => merge(set, levels, cell[side])));
  const low = leastValue(method, least, most, coarse);
  const high = -leastValue(method, reversed(least), reversed(most), reversed(coarse).map((edge) => -edge));
  const margin = (range[1] - range[0]) * 1e-9; // for rounding
  return [clipped(low - margin, range), clipped(high + margin, range)];
}

/** The value is least when the set is at its most up to some cell, and at its least after it. */
function leastValue(method, least, most, edges) {
  const first = (holds) => edges[Math.max(0, most.findIndex((height, at) => height > 0 && holds(at)))];
  const after = (amounts) => [...runningSums(reversed(amounts.slice(1))).reverse(), 0];
  if (method !== "centroid" && method !== "bisector") {
    const top = greatest(least) * (1 - 1e-9);
    return first((at) => most[at] >= top);
  }
  const widths = cellsOf(edges, (start, end) => (end - start) / (edges[edges.length - 1] - edges[0]));
  const [early, late] = [most, least].map((heights) => heights.map((height, at) => height * widths[at]));
  const [before, beyond] = [runningSums(early), after(late)];
  if (method === "bisector") return first((at) => before[at] >= beyond[at] * (1 - 1e-9));
  const moments = (areas) => areas.map((area, at) => area * (edges[at] - edges[0]));
  const [earlyMoments, lateMoments] = [runningSums(moments(early)), after(moments(late))];
  const centres = before.map((area, at) => (area + beyond[at] > 0 ? (earlyMoments[at] + lateMoments[at]) / (area + beyond[at]) : Infinity));
  return edges[0] + centres.reduce((a, b) => Math.min(a, b));
}
