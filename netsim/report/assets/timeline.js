// Traffic per round by state, with the slider and the play button that move through it.

const PLOT = { left: 56, right: 12, top: 6, height: 96 };

class Timeline {
  constructor(run, network) {
    Object.assign(this, { run, network });
    byId("slider").max = byId("round").max = run.last;
    byId("slider").oninput = byId("round").onchange = (event) => this.jump(event.target.valueAsNumber);
    byId("back").onclick = () => this.jump(run.stops[Math.max(this.stopAfter(run.round - 1) - 1, 0)]);
    byId("forward").onclick = () => this.jump(run.stops[this.stopAfter(run.round)] ?? run.last);
    byId("play").onclick = () => (this.frame ? this.pause() : this.play());
    byId("unit").onchange = () => this.draw();
    byId("traffic").onclick = ({ clientX }) => {
      const x = clientX - byId("traffic").getBoundingClientRect().left - PLOT.left;
      this.jump(Math.floor((x / this.span) * (run.last + 1)));
    };
    const save = saveButtons(`${run.name} traffic`, () => svgText(byId("bars").firstChild));
    byId("timeline").querySelector(".controls").append(save);
    byId("timeline-note").textContent = this.note();
    run.addEventListener("round", () => this.showRound());
    this.draw();
    new ResizeObserver(() => byId("traffic").clientWidth !== this.width && this.draw()).observe(byId("traffic"));
  }

  note() {
    const { log, events, hasLog } = this.run;
    const others = hasLog && log.note && "To choose them: netsim report RUN --rounds FIRST-LAST --actor ID.";
    const states = events.completeUntil !== null && `States are incomplete from round ${number(events.completeUntil)} on.`;
    return [log.note, others, states].filter(Boolean).join(" ");
  }

  stopAfter(round) {
    return firstIndex(this.run.stops.length, (stop) => this.run.stops[stop] > round);
  }

  jump(round) {
    this.pause();
    this.run.seek(round);
  }

  play() {
    const { run } = this;
    if (run.round >= run.last) run.seek(0);
    let place = this.stopAfter(run.round) - 1;
    let before = performance.now();
    const advance = () => {
      const speed = Number(byId("speed").value) || Math.max(run.stops.length / 10, 1);
      const now = performance.now();
      place += (Math.min(now - before, 200) / 1000) * speed;
      before = now;
      if (place >= run.stops.length) return this.jump(run.last);
      if (run.stops[Math.floor(place)] > run.round) run.seek(run.stops[Math.floor(place)]);
      if (speed < 10) this.network.drawFlights(place % 1);
      this.frame = requestAnimationFrame(advance);
    };
    byId("play").textContent = "Pause";
    advance();
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = undefined;
    byId("play").textContent = "Play";
  }

  x(round) {
    return PLOT.left + (this.span * round) / (this.run.last + 1);
  }

  showRound() {
    const { run } = this;
    byId("slider").value = byId("round").value = run.round;
    Object.assign(byId("cursor").style, { left: `${this.x(run.round + 0.5)}px`, height: `${PLOT.height + 2}px` });
    const [start, end] = run.rows(run.messages, run.round);
    const { step, messages } = run.traffic;
    const inBar = messages.reduce((sum, bars) => sum + (bars[Math.floor(run.round / step)] ?? 0), 0);
    let text = `${counted(end - start, "message")} in flight`;
    if (!run.whole.has(run.round) && run.log.note && inBar) {
      const sent = step === 1 ? `${counted(inBar, "message")} sent, ` : "";
      text = `${sent}${counted(end - start, "message")} in this page`;
    }
    byId("now").textContent = `of ${number(run.last)} · ${text}`;
  }

  draw() {
    const { run } = this;
    const { step, states, last } = run.traffic;
    const unit = byId("unit").value;
    this.width = byId("traffic").clientWidth;
    this.span = this.width - PLOT.left - PLOT.right;
    const edges = range(Math.floor(last / step) + 2).map((bar) => Math.min(bar * step, last + 1));
    const stacks = [edges.slice(1).map(() => 0)];
    for (const bars of run.traffic[unit]) {
      stacks.push(stacks.at(-1).map((below, bar) => below + bars[bar] / (edges[bar + 1] - edges[bar])));
    }
    const most = Math.max(...stacks.at(-1)) || 1;
    const floor = PLOT.top + PLOT.height;
    const y = (value) => (floor - (PLOT.height * value) / most).toFixed(1);
    // Each state is drawn down to the axis, and the lower ones cover it: no seams show.
    const areas = states.map((state, index) => {
      const outline = stacks[index + 1].map((top, bar) => `V${y(top)}H${this.x(edges[bar + 1]).toFixed(1)}`);
      return svg("path", { d: `M${PLOT.left} ${floor}${outline.join("")}V${floor}Z`, fill: run.stateColour(state) });
    });
    const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
    const levels = ticks(most, 3, step > 1 ? 0 : 1).map((value) => [
      svg("path", { d: `M${PLOT.left} ${y(value)}h${this.span}`, stroke: value ? "#eceef2" : FAINT }),
      label(PLOT.left - 6, Number(y(value)) + 4, compact.format(value), { "text-anchor": "end", fill: MUTED }),
    ]);
    const rounds = ticks(run.last, this.span / 110, 1).map((round) =>
      centred(this.x(round + 0.5), floor + 15, number(round), { fill: MUTED }),
    );
    const title = `${unit} per round${step > 1 ? ` (means of ${number(step)} rounds)` : ""} by state`;
    const keys = states.map((text) => ({ text, colours: [run.stateColour(text)] }));
    const { parts, height } = legend([{ text: title }, ...keys], this.width, PLOT.left);
    const below = svg("g", { transform: `translate(0 ${floor + 20})` }, parts);
    byId("bars").replaceChildren(sheet(this.width, floor + 20 + height, levels, areas.reverse(), rounds, below));
    const inset = this.span / (run.last + 1) / 2;
    Object.assign(byId("slider").style, {
      marginLeft: `${PLOT.left + inset - 8}px`,
      width: `${this.span - 2 * inset + 16}px`,
    });
    this.showRound();
  }
}

/** Round values from 0 to `most`, about `count` of them. */
function ticks(most, count, leastStep) {
  const power = 10 ** Math.floor(Math.log10((most || 1) / count));
  const step = Math.max(leastStep, [1, 2, 5, 10].map((k) => k * power).find((size) => size * count >= most));
  return range(Math.floor(most / step) + 1).map((index) => index * step);
}
