// Case splitting: a function on each combination of the bands of some unknown inputs, with its results joined.

function split({ run, axes, takesLeast, most, stride }, wanted, box) {
  const cuts = axes.filter((_, at) => wanted[at]).map((axis) => [axis, bandsOf(axis, box[axis.low], box[axis.high])]);
  const total = cuts.reduce((count, [, bands]) => count * bands.length, 1);
  let joined = null;
  for (let piece = 0; piece < Math.min(total, most); piece++) {
    let number = (piece * stride) % total;
    for (const [axis, bands] of cuts) {
      [box[axis.low], box[axis.high]] = bands[number % bands.length];
      number = Math.floor(number / bands.length);
    }
    const found = run(box);
    joined ??= found;
    for (let at = 0; at < found.length; at++) {
      if (takesLeast[at] ? found[at] < joined[at] : found[at] > joined[at]) joined[at] = found[at];
    }
  }
  return joined;
}

function bandsOf({ starts, tops }, low, high) {
  const bands = [[low, high]];
  starts.forEach((start, at) => {
    if (low < start && start <= high) {
      bands[bands.length - 1][1] = tops[at];
      bands.push([start, high]);
    }
  });
  return bands;
}
