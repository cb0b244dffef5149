// The network on three canvases, so that playing redraws only what moves.

const MOST_FLIGHTS = 1500;
const MOST_LABELS = 60;
const LINK_COLOUR = "#7f8a9b";

const isDown = (state) => state === "crashed" || state === "away";

class Network {
  constructor(run) {
    this.run = run;
    this.progress = 0.6;
    this.pens = Object.fromEntries(["links", "flights", "nodes"].map((id) => [id, byId(id).getContext("2d")]));
    this.offerChoices();
    this.followPointer();
    run.addEventListener("round", () => this.drawRound());
    run.addEventListener("actor", () => this.drawFlights());
    byId("network").querySelector(".controls").append(saveButtons(`${run.name} network`, () => this.asSvg()));
    this.show(run.groups?.first ? run.groups : run.actors);
    new ResizeObserver(() => byId("picture").clientWidth !== this.width && this.fit()).observe(byId("picture"));
  }

  offerChoices() {
    const { actors, groups } = this.run;
    const option = ({ name }, value) => html("option", { value }, name);
    const origins = { result: "Results", attribute: "Attributes", run: "Of the run" };
    const options = (passes) => Object.entries(origins).map(([origin, label]) =>
      html("optgroup", { label }, actors.columns.map((column, index) =>
        column.origin === origin && passes(column) && option(column, index))),
    ).filter((group) => group.children.length);
    byId("colour").append(...options(() => true), option({ name: "state in this round" }, "state"));
    byId("colour").value = 0;
    byId("size").append(option({ name: "equal" }, ""), ...options((column) => !column.labels));
    const risk = actors.columns.findIndex(({ name, labels }) => name === "risk" && !labels);
    byId("size").value = risk < 0 ? "" : risk;
    byId("colour").onchange = byId("size").onchange = () => this.restyle();
    byId("view-choice").hidden = !groups;
    byId("view").append(option({ name: "actors" }, "actors"), option({ name: "aggregated" }, "groups"));
    byId("view").onchange = (event) => this.show(this.run[event.target.value]);
  }

  show(scene) {
    this.scene = scene;
    this.aggregated = scene !== this.run.actors;
    byId("view").value = this.aggregated ? "groups" : "actors";
    byId("size").disabled = byId("colour").lastChild.disabled = this.aggregated;
    if (this.aggregated && byId("colour").value === "state") byId("colour").value = 0;
    byId("network-note").textContent = scene.note;
    this.fit();
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = byId("picture");
    for (const pen of Object.values(this.pens)) {
      Object.assign(pen.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      pen.scale(devicePixelRatio, devicePixelRatio);
    }
    const [[left, right], [top, bottom]] = [extent(this.scene.x), extent(this.scene.y)];
    const scale = Math.min((width - 24) / (right - left + 1), (height - 36) / (bottom - top + 1), 160);
    Object.assign(this, { width, height, scale, fitScale: scale });
    this.origin = [(width - (left + right) * scale) / 2, (height - (top + bottom) * scale) / 2];
    this.restyle();
    this.drawLinks();
  }

  at(node) {
    return [this.origin[0] + this.scene.x[node] * this.scale, this.origin[1] + this.scene.y[node] * this.scale];
  }

  radius(node) {
    return Math.max(1.2, this.sizes[node] * Math.min(0.5 * this.scale, this.aggregated ? 40 : 13));
  }

  restyle() {
    const sizing = this.aggregated ? { name: "actors", values: this.scene.members } : this.scene.columns[byId("size").value];
    const [least, most] = sizing ? extent(sizing.values) : [1, 1];
    const floor = Math.min(least, 0);
    this.sizes = this.scene.x.map((_, node) =>
      most > least ? Math.max(0.3, 1.15 * Math.sqrt(((sizing.values[node] ?? floor) - floor) / (most - floor))) : 0.85,
    );
    const weights = extent(this.scene.weights);
    this.weighted = weights[0] < weights[1];
    this.sizeKeys = [most > least && `size: ${sizing.name}`, this.weighted && "width: link weight"];
    this.recolour();
    this.drawNodes();
    this.drawFlights();
  }

  recolour() {
    const { run } = this;
    const column = this.scene.columns[byId("colour").value];
    const { colours, keys } = column ? colouring(run, column) : stateColouring(run);
    this.colours = colours;
    this.keys = [...keys, ...this.sizeKeys.filter(Boolean).map((text) => ({ text }))];
    const { parts, height } = legend(this.keys, this.width);
    byId("legend").replaceChildren(sheet(this.width, height, parts));
  }

  *links() {
    const { sources, targets, weights } = this.scene;
    const opacity = clamp(6 / Math.sqrt(sources.length) * (this.scale / this.fitScale) ** 0.5, 0.06, 0.55);
    for (const [link, weight] of weights.entries()) {
      const [width, strength] = this.weighted ? [0.5 + 2.5 * weight, 0.6 + 1.6 * weight] : [1, 1];
      yield { from: this.at(sources[link]), to: this.at(targets[link]), width, opacity: Math.min(opacity * strength, 0.7) };
    }
  }

  *nodes() {
    const states = this.aggregated ? [] : this.run.statesAt(this.run.round);
    const labelled = this.scale > 42 || this.scene.x.length <= MOST_LABELS;
    for (const [node, colour] of this.colours.entries()) {
      const [[x, y], radius] = [this.at(node), this.radius(node)];
      if (x < -radius || y < -radius || x > this.width + radius || y > this.height + radius) continue;
      const down = isDown(states[node]);
      const text = labelled ? fitted(this.scene.names[node], 110) : "";
      yield { x, y, radius, text, fill: down ? "white" : colour, rim: down ? BAD : radius > 3 ? "white" : "" };
    }
  }

  cleared(name) {
    this.pens[name].clearRect(0, 0, this.width, this.height);
    return this.pens[name];
  }

  drawLinks() {
    const pen = this.cleared("links");
    pen.strokeStyle = LINK_COLOUR;
    for (const { from, to, width, opacity } of this.links()) {
      Object.assign(pen, { lineWidth: width, globalAlpha: opacity });
      stroke(pen, from, to);
    }
  }

  /** In most rounds no node changes its look, and only the messages are drawn anew. */
  drawRound() {
    const byState = byId("colour").value === "state";
    const look = (state) => (byState ? state : isDown(state));
    if (this.run.statesAt(this.run.round).some((state, node) => look(state) !== look(this.drawnStates[node]))) {
      if (byState) this.recolour();
      this.drawNodes();
    }
    this.drawFlights();
  }

  drawNodes() {
    this.drawnStates = [...this.run.statesAt(this.run.round)];
    const pen = this.cleared("nodes");
    Object.assign(pen, { font: `11px ${FONT}`, textAlign: "center", lineJoin: "round" });
    const nodes = [...this.nodes()];
    for (const { x, y, radius, fill, rim } of nodes) disc(pen, [x, y], radius, fill, rim);
    Object.assign(pen, { fillStyle: INK, strokeStyle: "white", lineWidth: 3 });
    for (const { x, y, radius, text } of nodes.filter((node) => node.text)) {
      pen.strokeText(text, x, y + radius + 14);
      pen.fillText(text, x, y + radius + 14);
    }
  }

  /** The round's messages, `progress` of the way along. One that never arrives stops halfway. */
  drawFlights(progress = this.progress) {
    const { run } = this;
    const pen = this.cleared("flights");
    const [[x, y], reach] = [this.at(run.actor), this.radius(run.actor) + 5];
    byId("ring").hidden = this.aggregated;
    byId("ring").style = `left: ${x - reach}px; top: ${y - reach}px; width: ${2 * reach}px`;
    const [start, end] = this.aggregated ? [0, 0] : run.rows(run.messages, run.round);
    const every = Math.ceil((end - start) / MOST_FLIGHTS);
    const size = clamp(40 / Math.sqrt(end - start), 1.4, 3.5);
    const { sender, receiver, delay, state } = run.messages;
    for (let row = start; row < end; row++) {
      const chosen = sender[row] === run.actor || receiver[row] === run.actor;
      if ((row % every && !chosen) || Math.max(sender[row], receiver[row]) >= this.scene.x.length) continue;
      const [from, to] = [this.at(sender[row]), this.at(receiver[row])];
      const along = (share) => from.map((value, axis) => value + (to[axis] - value) * share);
      const head = delay[row] < 0 ? Math.min(progress, 0.5) : progress;
      const colour = delay[row] < 0 ? BAD : run.stateColour(run.log.labels.state[state[row]]);
      Object.assign(pen, { strokeStyle: colour, lineWidth: size / 2, globalAlpha: chosen ? 0.9 : 0.35 });
      stroke(pen, along(chosen ? 0 : Math.max(head - 0.15, 0)), along(head));
      pen.globalAlpha = 0.9;
      disc(pen, along(head), size, delay[row] < 0 ? "white" : colour, delay[row] < 0 ? BAD : "");
    }
  }

  /** Links are most of the work, so on a large network they wait until the hand rests. */
  moved() {
    this.drawNodes();
    this.drawFlights();
    clearTimeout(this.resting);
    if (this.scene.sources.length < 3000) return this.drawLinks();
    this.cleared("links");
    this.resting = setTimeout(() => this.drawLinks(), 150);
  }

  zoom(factor, centre = [this.width / 2, this.height / 2]) {
    const scale = clamp(this.scale * factor, this.fitScale / 2, 400);
    this.origin = this.origin.map((value, axis) => centre[axis] + ((value - centre[axis]) * scale) / this.scale);
    this.scale = scale;
    this.moved();
  }

  nearest({ offsetX, offsetY }) {
    let [best, gap] = [undefined, 6];
    for (const node of this.sizes.keys()) {
      const [x, y] = this.at(node);
      const distance = Math.hypot(x - offsetX, y - offsetY) - this.radius(node);
      if (distance < gap) [best, gap] = [node, distance];
    }
    return best;
  }

  followPointer() {
    const canvas = byId("nodes");
    let drag;
    canvas.onpointerdown = (event) => {
      drag = { from: [event.offsetX, event.offsetY], origin: this.origin };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.hover(event, this.nearest(event));
      const shift = [event.offsetX - drag.from[0], event.offsetY - drag.from[1]];
      if (!(drag.moved ||= Math.hypot(...shift) > 4)) return;
      this.origin = drag.origin.map((value, axis) => value + shift[axis]);
      this.moved();
    };
    canvas.onpointerup = (event) => {
      const node = drag?.moved || this.aggregated ? undefined : this.nearest(event);
      if (node !== undefined) this.run.choose(node);
      drag = undefined;
    };
    canvas.onpointercancel = () => (drag = undefined);
    canvas.onpointerleave = (event) => this.hover(event, undefined);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), [event.offsetX, event.offsetY]);
    };
    canvas.ondblclick = (event) => this.zoom(2, [event.offsetX, event.offsetY]);
    byId("zoom-in").onclick = () => this.zoom(1.6);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.6);
    byId("zoom-fit").onclick = () => this.fit();
  }

  hover({ offsetX, offsetY }, node) {
    const tip = byId("tip");
    tip.hidden = node === undefined;
    byId("nodes").style.cursor = tip.hidden || this.aggregated ? "" : "pointer";
    if (tip.hidden) return;
    const column = this.scene.columns[byId("colour").value];
    const value = column ? `${column.name}: ${valueOf(column, node)}` : this.run.statesAt(this.run.round)[node];
    const members = this.aggregated ? [counted(this.scene.members[node], "actor")] : [];
    tip.textContent = [this.scene.names[node], ...members, value].join("\n");
    tip.style.left = `${Math.min(offsetX + 12, this.width - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(offsetY - tip.offsetHeight - 8, 0)}px`;
  }

  asSvg() {
    const short = (value) => value.toFixed(2);
    const links = [...this.links()].map(({ from, to, width, opacity }) =>
      svg("path", { d: `M${from.map(short)}L${to.map(short)}`, "stroke-width": short(width), "stroke-opacity": short(opacity) }),
    );
    const nodes = [...this.nodes()].map(({ x, y, radius, fill, rim, text }) => [
      svg("circle", { cx: short(x), cy: short(y), r: short(radius), fill, stroke: rim || "none" }),
      text && centred(x, y + radius + 14, text, { "font-size": 11 }),
    ]);
    const picture = sheet(this.width, this.height, svg("g", { stroke: LINK_COLOUR }, links), nodes);
    const { parts, height } = legend(this.keys, this.width, 8);
    const below = svg("g", { transform: `translate(0 ${this.height})` }, parts);
    return svgText(sheet(this.width, this.height + height, picture, below));
  }
}

function stroke(pen, from, to) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

function disc(pen, [x, y], radius, fill, rim) {
  pen.fillStyle = fill;
  // At this size a square looks the same, and is several times quicker.
  if (radius < 1.5 && !rim) return pen.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius);
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  if (rim) Object.assign(pen, { strokeStyle: rim, lineWidth: 1 }).stroke();
}
