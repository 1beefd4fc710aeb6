// What the screens share: building elements, talking to the server, and its latest state.

/** An element. Children that are strings become text nodes, so users' text is never markup. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const percent = (value) => `${Math.round(100 * value)}%`;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function complain(message) {
  const problem = document.getElementById("problem");
  problem.textContent = message;
  problem.hidden = !message;
}

export async function ask(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/workbench/${path}`, post).catch(() => {
    throw new Error("The server does not answer. Your earlier edits are saved.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.json();
}

export const session = { state: null, names: new Map(), onChange: () => {} };
export const nameOf = (id) => session.names.get(id) ?? (id || "no label");

export function accept(state) {
  const key = (s) => s && `${s.version} ${s.busy}`;
  const old = session.state;
  if (old && state.version[0] < old.version[0]) return; // A slow reply, already overtaken.
  session.state = state;
  session.names = new Map(state.concepts.map((concept) => [concept.id, concept.name]));
  if (key(state) !== key(old)) session.onChange();
}

/** Resolves to the edit's line once it is on disk. */
export async function edit(change) {
  complain("");
  const { line, state } = await ask("edits", change);
  accept(state);
  ask("state?wait=true").then(accept);
  return line;
}

export function marked(pieces) {
  const mark = ([text, weight]) => {
    const classes = `${weight < 0 ? "against" : ""} ${Math.abs(weight) > 0.5 ? "strong" : ""}`;
    return weight ? h("mark", { class: classes }, text) : text;
  };
  return pieces.map(mark);
}

/** A document's highlighted opening, and the whole of it on request. */
export function excerpt(document, classes = "") {
  const whole = h("p", { class: "text" }, document.text);
  return [
    h("p", { class: `text ${classes}` }, marked(document.pieces)),
    document.text && h("details", {}, h("summary", { class: "quiet" }, "The whole text"), whole),
  ];
}
