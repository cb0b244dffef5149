// The sequence diagram: a row for each send among the chosen actors, grouped by round.

const MOST_ROWS = 400;
const FIRST_LIFELINES = 5;
const FIRST_ROWS = 60;
const ROW = 24;
const MARGIN = 96;

class Sequence {
  constructor(run) {
    this.run = run;
    byId("from").onchange = byId("to").onchange = () => this.draw();
    onActorTyped(run, byId("add"), (actor) => {
      byId("add").value = "";
      this.setActors([...this.actors, actor]);
    });
    byId("to-sequence").onclick = () => {
      this.centreOn([run.actor], run.round < run.last ? run.round : 0);
      byId("sequence-card").scrollIntoView();
    };
    const save = saveButtons(`${run.name} sequence`, () => svgText(byId("sequence").firstChild));
    byId("sequence-card").querySelector("h3").append(save);
    this.centreOn(run.chosen, run.firstRound ?? (run.failed ? Math.max(run.last - 2, 0) : 0));
  }

  /** One actor is joined by the first few that it talks with. The rounds make a screenful or two. */
  centreOn(actors, round) {
    const { messages, last } = this.run;
    const [start, end] = this.run.rows(messages, round, last);
    const chosen = new Set(actors);
    for (let row = start; row < end && actors.length === 1 && chosen.size < FIRST_LIFELINES; row++) {
      if (messages.sender[row] === actors[0]) chosen.add(messages.receiver[row]);
      if (messages.receiver[row] === actors[0]) chosen.add(messages.sender[row]);
    }
    this.actors = [...chosen];
    byId("from").value = round;
    byId("to").value = this.sends(round, last)[FIRST_ROWS]?.round ?? last;
    this.setActors(this.actors);
  }

  setActors(actors) {
    this.actors = [...new Set(actors)].sort((a, b) => a - b);
    byId("lifelines").replaceChildren(...this.actors.map((actor) => {
      const onclick = () => this.setActors(this.actors.filter((other) => other !== actor));
      return html("button", { title: "Remove this actor", onclick }, `${this.run.ids[actor]} ×`);
    }));
    this.draw();
  }

  sends(first, last) {
    const { messages } = this.run;
    const chosen = new Set(this.actors);
    const [start, end] = this.run.rows(messages, first, last);
    const rows = [];
    for (let row = start; row < end && rows.length <= MOST_ROWS * chosen.size; row++) {
      if (chosen.has(messages.sender[row]) && chosen.has(messages.receiver[row])) rows.push(row);
    }
    return this.run.sends(rows);
  }

  /** A round's events share a row across the lifelines, and each actor's keep their order. */
  eventRows(first, last) {
    const { events } = this.run;
    const [start, end] = this.run.rows(events, first, last);
    const rows = [];
    let [roundStart, depths] = [0, new Map()];
    for (let row = start; row < end && rows.length <= MOST_ROWS; row++) {
      if (!this.actors.includes(events.actor[row])) continue;
      const event = this.run.event(row);
      if (rows.at(-1)?.round !== event.round) [roundStart, depths] = [rows.length, new Map()];
      const depth = depths.get(event.actor) ?? 0;
      depths.set(event.actor, depth + 1);
      (rows[roundStart + depth] ??= { round: event.round, events: [] }).events.push(event);
    }
    return rows;
  }

  draw() {
    const { run, actors } = this;
    const [first, last] = [byId("from").valueAsNumber || 0, byId("to").value ? byId("to").valueAsNumber : run.last];
    const eventRows = this.eventRows(first, last);
    const [early, late] = aroundChanges(this.sends(first, last), eventRows.flatMap((row) => row.events));
    const all = [...early, ...eventRows, ...late].sort((a, b) => a.round - b.round);
    const rows = all.slice(0, MOST_ROWS);
    this.lane = Math.max(150, (byId("sequence").clientWidth - MARGIN - 20) / (actors.length || 1));
    this.width = MARGIN + this.lane * actors.length;
    const [bands, marks] = [[], []];
    let y = 32;
    for (const [round, together] of Map.groupBy(rows, (row) => row.round)) {
      const height = together.length * ROW + 10;
      const fill = bands.length % 2 ? "white" : "#f5f7fa";
      bands.push([svg("rect", { y, width: this.width, height, fill }), label(8, y + 19, `round ${number(round)}`, { fill: MUTED })]);
      for (const [index, row] of together.entries()) {
        const middle = y + index * ROW + 15;
        marks.push(row.events ? row.events.map((event) => this.badge(event, middle)) : this.arrow(row, middle + 6));
      }
      y += height;
    }
    const lifelines = actors.map((actor) => [
      svg("path", { d: `M${this.x(actor)} 26V${y}`, stroke: FAINT }),
      centred(this.x(actor), 18, fitted(run.ids[actor], this.lane - 30), { "font-weight": "bold", "font-size": 13 }),
    ]);
    byId("sequence").replaceChildren(sheet(this.width, y + 2, bands, lifelines, marks));
    byId("sequence-note").textContent = [
      all.length > rows.length && `Only the first ${MOST_ROWS} rows are drawn.`,
      !rows.some((row) => !row.events) && "This page has no message among these actors in these rounds.",
      run.hasLog && run.log.note ? "Rounds that this page does not hold are left out." : run.log.note,
    ].filter(Boolean).join(" ");
  }

  x(actor) {
    return MARGIN + (this.actors.indexOf(actor) + 0.5) * this.lane;
  }

  badge({ actor, kind, text }, y) {
    const shown = fitted(text, this.lane - 30);
    const [x, width] = [this.x(actor), widthOf(shown) + 18];
    const stroke = { state: this.run.stateColour(text), fault: BAD }[kind] ?? FAINT;
    const box = { x: x - width / 2, y: y - 9, width, height: 18, rx: kind === "state" ? 9 : 2 };
    return svg("g", {}, svg("title", {}, text),
      svg("rect", { ...box, fill: "white", stroke, "stroke-width": 1.5 }),
      centred(x, y + 4, shown, kind === "log" ? { "font-style": "italic" } : {}));
  }

  /** A broadcast is one line with a head at each receiver. A cross marks one that never arrives. */
  arrow(send, y) {
    const from = this.x(send.sender);
    const ends = send.receivers.map((receiver) => this.x(receiver));
    const [left, right] = [Math.min(from, ...ends), Math.max(from, ...ends)];
    const lost = send.delivered === null;
    const stroke = lost ? BAD : this.run.stateColour(send.state);
    const heads = ends.map((x) => lost
      ? svg("path", { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, stroke, "stroke-width": 2 })
      : arrowhead(x, y, x > from ? 0 : 180, stroke));
    const fate = fateOf(send);
    const [text, remark] = [`${send.type} ${brief(send.payload)}`, fate && ` (${fate})`];
    const rightward = right - from >= from - left;
    const room = Math.max(right - from, from - left) - 22;
    const side = { "text-anchor": rightward ? "start" : "end", "font-size": 11, fill: lost ? BAD : INK };
    return svg("g", { class: "send" }, svg("title", {}, `${send.type}${remark} ${send.payload}\n${counted(send.bytes, "byte")}, in state ${send.state}`),
      svg("path", { d: `M${left} ${y}H${right}`, stroke, "stroke-width": 1.3, "stroke-dasharray": lost ? "4 3" : "none" }),
      svg("circle", { cx: from, cy: y, r: 3, fill: stroke }),
      heads,
      label(from + (rightward ? 9 : -9), y - 5, fitted(text, (room * 12) / 11 - widthOf(remark)) + remark, side));
  }
}
