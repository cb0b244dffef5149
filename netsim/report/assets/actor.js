// The chosen actor: its values, and in order what it received, sent and logged.

const STORY_PAGE = 150;

class ActorPanel {
  constructor(run) {
    this.run = run;
    byId("ids").append(...run.actors.names.slice(0, 1000).map((value) => html("option", { value })));
    onActorTyped(run, byId("find"), (position) => run.choose(position));
    run.addEventListener("actor", () => this.show());
    run.addEventListener("round", () => this.showRound());
    this.show();
  }

  show() {
    const { run } = this;
    const { actor, actors, log } = run;
    byId("find").value = run.ids[actor];
    const value = (name) => valueOf(actors.columns.find((column) => column.origin === "run" && column.name === name), actor);
    const own = (origin) =>
      actors.columns.filter((column) => column.origin === origin && column.values[actor] !== null)
        .map((column) => [column.name, valueOf(column, actor)]);
    const facts = [
      ...own("result"),
      ["role", `${value("role")}, ${counted(actors.degrees[actor], "link")}`],
      ["messages", `${value("messages sent")} sent, ${value("messages received")} received`],
      ...own("attribute"),
    ];
    byId("actor-facts").replaceChildren(...facts.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]));
    const rounds = log.whole.length + (log.followed.includes(actor) ? log.partial.length : 0);
    byId("story-note").textContent =
      run.hasLog && log.note && rounds < run.traffic.last ? `This page has its messages of ${counted(rounds, "round")}. netsim log shows more.` : "";
    this.story = storyOf(run, actor);
    this.page = undefined;
    this.showRound();
  }

  showRound() {
    const { story, run } = this;
    const first = firstIndex(story.length, (entry) => story[entry].round >= run.round);
    const entry = Math.max(Math.min(first, story.length - 1), 0);
    const [from, to] = this.page ?? [0, 0];
    if (entry < from || entry >= to) this.showPage(entry - STORY_PAGE / 3);
    for (const [index, item] of this.items.entries()) {
      item.classList.toggle("now", story[this.page[0] + index].round === run.round);
    }
    byId("story").scrollTop = (this.items[entry - this.page[0]]?.offsetTop ?? 0) - 40;
  }

  showPage(start) {
    const from = clamp(start, 0, Math.max(this.story.length - STORY_PAGE, 0));
    const to = Math.min(from + STORY_PAGE, this.story.length);
    const turn = (text, next, edge) => {
      const onclick = () => {
        this.showPage(next);
        this.items[edge - this.page[0]].scrollIntoView({ block: "nearest" });
      };
      return html("li", {}, html("button", { class: "link", onclick }, text));
    };
    this.page = [from, to];
    this.items = this.story.slice(from, to).map((entry) => this.item(entry));
    byId("story").replaceChildren(
      ...(from ? [turn(`${number(from)} earlier`, from - STORY_PAGE, from - 1)] : []),
      ...this.items,
      ...(to < this.story.length ? [turn(`${number(this.story.length - to)} later`, to, to)] : []),
    );
  }

  item(entry) {
    const { run } = this;
    const { round, kind, text } = entry;
    const seek = html("button", { class: "link", title: "Go to this round", onclick: () => run.seek(round) }, number(round));
    if (text !== undefined) {
      const dot = kind === "state" && html("span", { class: "dot", style: `background: ${run.stateColour(text)}` });
      return html("li", { class: kind }, seek, html("div", {}, dot, kind === "state" ? `enters ${text}` : text));
    }
    const others = kind === "sent" ? entry.receivers : [entry.sender];
    const names = others.slice(0, 4).map((other) => run.ids[other]).join(", ");
    const more = others.length > 4 ? ` and ${number(others.length - 4)} more` : "";
    const fate = kind === "sent" ? fateOf(entry) : entry.fate === "duplicate" && entry.fate;
    const words = kind === "sent" ? `→ ${entry.type} to ${names}${more}` : `← ${entry.type} from ${names}`;
    return html("li", { class: entry.delivered === null ? `${kind} undelivered` : kind }, seek,
      html("div", {}, words, fate && ` (${fate})`, html("code", { title: entry.payload }, brief(entry.payload))));
  }
}

function storyOf(run, actor) {
  const { messages, events } = run;
  const rowsWhere = (column) => {
    const rows = [];
    for (let row = column?.indexOf(actor); row >= 0; row = column.indexOf(actor, row + 1)) rows.push(row);
    return rows;
  };
  const received = rowsWhere(messages.receiver).map((row) => run.message(row))
    .filter(({ delivered }) => delivered !== null && delivered <= run.last)
    .map((message) => ({ ...message, round: message.delivered, kind: "received" }));
  const sent = run.sends(rowsWhere(messages.sender)).map((send) => ({ ...send, kind: "sent" }));
  const happened = rowsWhere(events.actor).map((row) => run.event(row));
  const [early, late] = aroundChanges(sent, happened);
  const inOrder = [...received, ...early, ...happened, ...late];
  return inOrder.sort((a, b) => a.round - b.round);
}

function showBusiest(run) {
  const column = (name) => run.actors.columns.find((found) => found.origin === "run" && found.name === name).values;
  const [sent, received] = [column("messages sent"), column("messages received")];
  const most = sent[run.busiest[0]] + received[run.busiest[0]] || 1;
  const figure = (name, text) => html(name, { class: "number" }, text);
  const rows = run.busiest.map((actor) => {
    const onclick = () => {
      run.choose(actor);
      byId("replay").scrollIntoView();
    };
    const bar = html("div", { class: "bar", style: `width: ${(100 * (sent[actor] + received[actor])) / most}%` });
    return html("tr", {},
      html("td", {}, html("button", { class: "link", onclick }, run.ids[actor])),
      html("td", { style: "width: 35%" }, bar),
      figure("td", number(sent[actor])),
      figure("td", number(received[actor])));
  });
  const head = html("tr", {}, html("th", { colspan: 2 }, "actor"), figure("th", "sent"), figure("th", "received"));
  byId("busiest").append(head, ...rows);
}
