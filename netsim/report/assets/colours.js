// From a column of values to a colour for each node, and the legend that explains it.

const IN_LEGEND = 10;

const extent = (values) =>
  values.reduce(
    ([low, high], value) => (value === null ? [low, high] : [Math.min(low, value), Math.max(high, value)]),
    [Infinity, -Infinity],
  );

function valueOf({ labels, values }, node) {
  return labels && values[node] !== null ? labels[values[node]] : number(values[node], 7);
}

function colouring(run, column) {
  const { shade, keys } = column.labels ? categories(run, column) : scale(column);
  if (column.values.includes(null)) keys.push({ text: "none", colours: [run.noValue] });
  const colours = column.values.map((value) => (value === null ? run.noValue : shade(value)));
  return { colours, keys: [{ text: column.name }, ...keys] };
}

function categories(run, { labels, counts }) {
  const keys = labels.slice(0, IN_LEGEND).map((text, code) => ({
    text: `${text} (${number(counts[code])})`,
    colours: [run.colour(code)],
  }));
  if (labels.length > IN_LEGEND) keys.push({ text: `and ${number(labels.length - IN_LEGEND)} more` });
  return { shade: (code) => run.colour(code), keys };
}

function scale({ values }) {
  const [low, high] = extent(values);
  if (!(low < high)) {
    return { shade: () => ramp(0.5), keys: low === high ? [{ text: number(low, 7), colours: [ramp(0.5)] }] : [] };
  }
  // Values that nearly agree need more digits to be told apart.
  const digits = clamp(Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 2, 3, 9);
  const text = `${number(low, digits)} to ${number(high, digits)}`;
  const colours = range(24).map((step) => ramp(step / 23));
  return { shade: (value) => ramp((value - low) / (high - low)), keys: [{ text, colours }] };
}

function stateColouring(run) {
  const states = run.statesAt(run.round);
  const counts = new Map(run.states.map((state) => [state, 0]));
  for (const state of states) counts.set(state, (counts.get(state) ?? 0) + 1);
  const keys = [...counts].map(([state, count]) => ({
    text: `${state} (${number(count)})`,
    colours: [run.stateColour(state)],
  }));
  return { colours: states.map((state) => run.stateColour(state)), keys: [{ text: "state" }, ...keys] };
}
