// Elements, numbers, legends and saving. The report joins these scripts into one module.
// A run's text enters the page only as text nodes and attribute values, never as markup.

const FONT = "Helvetica, Arial, sans-serif";
const INK = "#1c2430";
const MUTED = "#626c7a";
const FAINT = "#c9cfd8";
const BAD = "#bd2b25";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** `Uint8Array.from` with a callback takes longer than all the rest of opening a large page. */
function decoded(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const html = (name, attributes = {}, ...children) =>
  filled(document.createElement(name), attributes, children);

const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

const sheet = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT, "font-size": 12 }, ...children);

const label = (x, y, text, attributes = {}) => svg("text", { x, y, fill: INK, ...attributes }, text);
const centred = (x, y, text, attributes = {}) => label(x, y, text, { "text-anchor": "middle", ...attributes });

/** A triangle with its tip at x, y, pointing right when the angle is 0. */
const arrowhead = (x, y, degrees, fill) =>
  svg("path", { d: "M0 0L-8 -3.5V3.5Z", fill, transform: `translate(${x} ${y}) rotate(${degrees})` });

function number(value, digits = 4) {
  if (value === null) return "none";
  if (Number.isInteger(value) && Math.abs(value) < 1e15) return value.toLocaleString("en");
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const ruler = html("canvas").getContext("2d");
ruler.font = `12px ${FONT}`;
const widthOf = (text) => ruler.measureText(text).width;

function fitted(text, width) {
  if (widthOf(text) <= width) return text;
  const letters = [...text];
  const kept = firstIndex(letters.length, (count) => widthOf(letters.slice(0, count + 2).join("")) > width);
  return `${letters.slice(0, kept).join("")}…`;
}

/** The first index below `count` that passes, where all later ones pass too. */
function firstIndex(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [240, 215, 30]];

function ramp(share) {
  const place = clamp(share, 0, 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  return `rgb(${RAMP[low].map((from, k) => Math.round(from + (RAMP[low + 1][k] - from) * (place - low)))})`;
}

/** Entries are {text, colours}: one colour is a dot, several a scale. They flow into lines. */
function legend(entries, width, left = 0) {
  let [x, y] = [left, 14];
  const parts = entries.map(({ text, colours = [] }) => {
    const key = colours.length > 1 ? 4 * colours.length + 6 : 15 * colours.length;
    const shown = fitted(text, Math.min(width - left - key, colours.length ? 220 : 600));
    if (x > left && x + key + widthOf(shown) > width) [x, y] = [left, y + 18];
    const marks = colours.map((fill, k) =>
      colours.length > 1
        ? svg("rect", { x: x + 4 * k, y: y - 9, width: 4.5, height: 10, fill })
        : svg("circle", { cx: x + 5, cy: y - 4, r: 5, fill }),
    );
    const part = svg("g", {}, marks, label(x + key, y, shown, { fill: colours.length ? INK : MUTED }));
    x += key + widthOf(shown) + 14;
    return part;
  });
  return { parts, height: y + 6 };
}

const svgText = (element) => new XMLSerializer().serializeToString(element);

/** `source` gives the picture's SVG when a button is pressed. */
function saveButtons(name, source) {
  const picture = () => new Blob([source()], { type: "image/svg+xml" });
  const button = (kind, make) =>
    html("button", {
      title: `Save as ${kind}`,
      onclick: async () => {
        const href = URL.createObjectURL(await make());
        html("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.${kind.toLowerCase()}` }).click();
      },
    }, kind);
  return html("span", { class: "save" }, button("PNG", () => asPng(picture())), button("SVG", picture));
}

async function asPng(picture) {
  const image = html("img", { src: URL.createObjectURL(picture) });
  await image.decode();
  const scale = Math.min(3, 16000 / Math.max(image.width, image.height));
  const canvas = html("canvas", { width: image.width * scale, height: image.height * scale });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}
