// Each role's state diagram: states down the middle, steps ahead on the right and back on the left.

const STATE_GAP = 62;
const BOX_HEIGHT = 28;

function showRoles(run) {
  for (const role of run.roles.filter(({ states }) => states.length)) {
    const picture = stateDiagram(run, role);
    const title = `States of ${role.name} (${counted(role.actors, "actor")})`;
    const caption = "Numbers count the steps between states. A dashed step is in the code, but was not taken.";
    byId("roles").append(html("section", { class: "card" },
      html("h3", {}, title, saveButtons(`${role.name} states`, () => svgText(picture))),
      picture,
      html("p", { class: "muted" }, caption)));
  }
}

/** Reverse postorder of a depth-first walk, in which only the steps of a loop lead back. */
function inFlowOrder(states, steps) {
  const [seen, order] = [new Set(["finish"]), []];
  const visit = (state) => {
    if (seen.has(state)) return;
    seen.add(state);
    for (const [from, to] of steps.toReversed()) if (from === state) visit(to);
    order.unshift(state);
  };
  visit(states[0]);
  const end = steps.some(([, to]) => to === "finish") ? ["finish"] : [];
  return [...order, ...states.filter((state) => !seen.has(state)), ...end];
}

function stateDiagram(run, { states, steps }) {
  const names = inFlowOrder(states, steps);
  const half = Math.max(...names.map(widthOf)) / 2 + 22;
  const y = (name) => 44 + names.indexOf(name) * STATE_GAP;
  const bulge = (from, to) => 24 + 0.42 * Math.abs(y(to) - y(from));
  const reach = Math.max(0, ...steps.map(([from, to]) => (y(to) - y(from) === STATE_GAP ? 0 : bulge(from, to))));
  const middle = half + 0.75 * reach + 70;

  const arrows = steps.map(([from, to, times]) => {
    const stroke = times || to === "finish" ? MUTED : FAINT;
    const line = (d) => svg("path", { d, fill: "none", stroke, "stroke-width": 1.3, "stroke-dasharray": stroke === MUTED ? "none" : "4 3" });
    const count = (x, at, anchor) => times && label(x, at + 4, number(times), { fill: MUTED, "font-size": 11, "text-anchor": anchor });
    if (y(to) - y(from) === STATE_GAP) {
      const [top, bottom] = [y(from) + BOX_HEIGHT / 2, y(to) - BOX_HEIGHT / 2];
      return [line(`M${middle} ${top}V${bottom - 4}`), arrowhead(middle, bottom, 90, stroke), count(middle + 8, (top + bottom) / 2, "start")];
    }
    const side = y(to) > y(from) ? 1 : -1;
    const [edge, out] = [middle + side * half, middle + side * (half + bulge(from, to) + 12)];
    const [start, end] = from === to ? [y(from) + 9, y(to) - 9] : [y(from) + 5 * side, y(to) - 5 * side];
    return [
      line(`M${edge} ${start}C${out} ${start} ${out} ${end} ${edge + 6 * side} ${end}`),
      arrowhead(edge, end, side > 0 ? 180 : 0, stroke),
      count(edge + 0.75 * (out - edge) + 5 * side, (start + end) / 2, side > 0 ? "start" : "end"),
    ];
  });

  const boxes = names.map((name) => {
    const isEnd = !states.includes(name);
    const colour = isEnd ? INK : run.stateColour(name);
    const box = { x: middle - half, y: y(name) - BOX_HEIGHT / 2, width: 2 * half, height: BOX_HEIGHT, rx: isEnd ? 14 : 6 };
    return [
      svg("rect", { ...box, fill: colour, "fill-opacity": isEnd ? 1 : 0.14, stroke: colour, "stroke-width": 1.5 }),
      centred(middle, y(name) + 4, name, { fill: isEnd ? "white" : INK }),
    ];
  });
  const entry = [
    svg("circle", { cx: middle, cy: 7, r: 5, fill: INK }),
    svg("path", { d: `M${middle} 7V26`, stroke: INK }),
    arrowhead(middle, 30, 90, INK),
  ];
  return sheet(2 * middle, y(names.at(-1)) + 22, arrows, entry, boxes);
}
