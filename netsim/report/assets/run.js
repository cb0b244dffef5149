// The run's data, and the two things that all views share: the round and the chosen actor.

async function loadRun() {
  const packed = new Blob([decoded(byId("data").textContent)]).stream();
  return new Run(await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json());
}

/** Columns are stored as differences from the row before. */
function summed(steps) {
  return Object.fromEntries(Object.entries(steps).map(([name, column]) => {
    for (let row = 1; row < column.length; row++) column[row] += column[row - 1];
    return [name, column];
  }));
}

const NO_MESSAGES = {
  steps: { round: [] },
  labels: { others: [], state: [], type: [] },
  whole: [],
  partial: [],
  followed: [],
  note: "The message log was off, so this page has counts and states but no messages.",
};
const FAULT_STATES = { crash: "crashed", leave: "away", restart: "run", join: "run" };

class Run extends EventTarget {
  constructor(data) {
    super();
    const log = data.messages ?? NO_MESSAGES;
    Object.assign(this, data, { log, messages: summed(log.steps), hasLog: Boolean(data.messages) });
    this.ids = [...data.actors.names, ...log.labels.others];
    this.positions = new Map(data.actors.names.map((id, position) => [id, position]));
    this.events = { ...data.events, ...summed(data.events.steps) };
    this.last = Math.max(data.traffic.last, this.events.round.at(-1) ?? 0);
    this.whole = new Set(log.whole);
    const entered = this.events.texts.filter(([kind]) => kind === "state").map(([, name]) => name);
    this.states = [...new Set([...data.traffic.states, ...entered])];
    this.stateColours = new Map(this.states.map((state, index) => [state, this.colour(index)]));
    this.stops = [...new Set([0, ...log.whole, ...log.partial, ...this.events.round, this.last])];
    this.stops.sort((a, b) => a - b);
    this.entered = this.events.texts.map(([kind, text]) =>
      kind === "state" ? text : kind === "fault" ? FAULT_STATES[text] : undefined,
    );
    this.replayed = { rows: Infinity };
    this.round = Math.min(data.firstRound ?? this.last, this.last);
    this.actor = data.chosen[0];
  }

  colour(index) {
    return this.palette[index % this.palette.length];
  }

  stateColour(state) {
    return this.stateColours.get(state) ?? this.noValue;
  }

  seek(round) {
    this.round = clamp(Math.round(round) || 0, 0, this.last);
    this.dispatchEvent(new Event("round"));
  }

  choose(actor) {
    this.actor = actor;
    this.dispatchEvent(new Event("actor"));
  }

  /** The rows of `messages` or `events` from one round to another, as start and end. */
  rows(table, first, last = first) {
    const from = (round) => firstIndex(table.round.length, (row) => table.round[row] >= round);
    return [from(first), from(last + 1)];
  }

  message(row) {
    const { messages, log } = this;
    const text = (name) => log.labels[name][messages[name][row]];
    const delay = messages.delay[row];
    return {
      round: messages.round[row],
      delivered: delay < 0 ? null : messages.round[row] + delay,
      sender: messages.sender[row],
      receiver: messages.receiver[row],
      state: text("state"),
      type: text("type"),
      fate: text("fate"),
      payload: text("payload"),
      bytes: messages.bytes[row],
    };
  }

  /** Rows as sends: the copies of a broadcast that met the same fate become one. */
  sends(rows) {
    const sends = [];
    const shared = ["round", "sender", "type", "payload", "delay", "fate"].map((name) => this.messages[name]);
    let before;
    for (const row of rows) {
      const receiver = this.messages.receiver[row];
      const goesOn = before !== undefined && shared.every((column) => column[row] === column[before]);
      if (goesOn && receiver !== this.messages.receiver[before]) sends.at(-1).receivers.push(receiver);
      else sends.push({ ...this.message(row), receivers: [receiver] });
      before = row;
    }
    return sends;
  }

  event(row) {
    const [kind, text] = this.events.texts[this.events.text[row]];
    return { round: this.events.round[row], actor: this.events.actor[row], kind, text };
  }

  /** Each drawn actor's state at the end of a round. Playing forward reads each event once. */
  statesAt(round) {
    const { actor, text } = this.events;
    const end = this.rows(this.events, round)[1];
    if (this.replayed.rows > end) this.replayed = { rows: 0, states: this.actors.names.map(() => "run") };
    const { rows, states } = this.replayed;
    for (let row = rows; row < end; row++) {
      if (actor[row] >= 0) states[actor[row]] = this.entered[text[row]] ?? states[actor[row]];
    }
    this.replayed.rows = end;
    return states;
  }
}

/** Calls `found` with the position of the actor whose id is typed. */
function onActorTyped(run, input, found) {
  input.oninput = () => input.classList.remove("unknown");
  input.onchange = () => {
    const position = run.positions.get(input.value) ?? run.positions.get(input.value.trim());
    input.classList.toggle("unknown", position === undefined && input.value !== "");
    if (position !== undefined) found(position);
  };
}

/** The sends made before their sender changed state in that round, and the others. */
function aroundChanges(sends, events) {
  const changes = events.filter(({ kind }) => kind === "state");
  const changed = new Set(changes.flatMap(({ round, actor, text }) => [`${round} ${actor}`, `${round} ${actor} ${text}`]));
  const early = ({ round, sender, state }) => changed.has(`${round} ${sender}`) && !changed.has(`${round} ${sender} ${state}`);
  return [sends.filter(early), sends.filter((send) => !early(send))];
}

/** A payload's JSON at a glance: keys without quotes, and five digits of each fraction. */
function brief(payload) {
  return payload.replace(/"(\w+)":|"(?:\\.|[^"\\])*"?|(\d+\.\d+(?:e[-+]?\d+)?)|,/g, (token, key, fraction) => {
    if (key) return `${key}: `;
    if (fraction) return Number(fraction) < 1e5 ? number(Number(fraction), 5) : token;
    return token === "," ? ", " : token;
  });
}

function fateOf({ round, delivered, fate }) {
  if (delivered === null) return fate === "crashed" ? "receiver down" : fate;
  const late = delivered > round + 1 ? `arrives in round ${number(delivered)}` : "";
  return [fate === "duplicate" && fate, late].filter(Boolean).join(", ");
}
