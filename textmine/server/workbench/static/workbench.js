// The workbench: which screen is shown, the status line, and the three small screens.

import { conceptsScreen } from "./concepts.js";
import { accept, ask, complain, count, edit, fill, h, marked, nameOf, percent, session } from "./page.js";
import { reviewScreen } from "./review.js";
import { summaryScreen } from "./summary.js";

const POLL_MILLISECONDS = 2000; // Another tab may be editing too.
let draft = "";

function tryScreen() {
  const answer = h("div");
  const box = h("textarea", { rows: 7, placeholder: "Paste a text", oninput: later }, draft);
  let timer;
  function later() {
    draft = box.value;
    clearTimeout(timer);
    timer = setTimeout(refresh, 250);
  }
  async function refresh() {
    const text = draft;
    const found = text.trim() && (await ask("try", { text }));
    if (text !== draft) return;
    if (!found) return fill(answer);
    const sure = (place) => (session.state.calibrated ? ` ${percent(found.scores[place])}` : "");
    const reasons = (side, classes) => found[side].length > 0 && [
      h("h3", {}, `Words ${side} ${found.name}`),
      h("div", { class: "row" }, found[side].map((r) => h("span", { class: `chip ${classes}` }, r.word))),
    ];
    fill(answer, h("div", { class: "card" },
      h("h2", {}, found.names.map((name, place) => name + sure(place)).join(", ") || "No label"),
      found.note && h("p", { class: "quiet" }, found.note),
      h("p", { class: "text reading" }, marked(found.pieces)),
      reasons("for", ""), reasons("against", "against"),
      found.mixture && [h("h3", {}, "The mixture of topics"),
        h("p", {}, Object.entries(found.mixture).map(([id, share]) => `${nameOf(id)} ${percent(share)}`).join(" · "))]));
  }
  return { element: h("div", { class: "narrow" }, h("div", { class: "card" }, box), answer), refresh };
}

function historyScreen() {
  const card = h("div", { class: "card narrow" });
  const row = ({ line, text }) =>
    h("div", { class: "row spread" }, text, h("button", { onclick: () => edit({ do: "undo", line }) }, "Undo"));
  const refresh = () => fill(card, h("h2", {}, "Your edits"),
    h("p", { class: "quiet" }, `Each is saved at once, beside ${session.state.recipe}. Your own files are never changed.`),
    session.state.history.map(row));
  return { element: h("div", {}, h("p"), card), refresh };
}

function downloadScreen() {
  async function save(name) {
    const response = await fetch(`/workbench/download/${name}`);
    if (!response.ok) throw new Error((await response.json()).detail);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }
  const offer = (title, text, ...names) => h("div", { class: "card" }, h("h3", {}, title), h("p", { class: "quiet" }, text),
    h("div", { class: "row" }, names.map((name) => h("button", { onclick: () => save(name) }, name))));
  return {
    element: h("div", { class: "columns" },
      offer("Predictions", "Every document with the model's labels and your own columns.", "predictions.xlsx", "predictions.csv"),
      offer("Ontology", "The concepts and keywords with your edits, as a sheet or as SKOS.", "ontology.xlsx", "ontology.ttl"),
      offer("Model", "One file that labels new documents.", "model.textmine")),
  };
}

let screen = null;

function route() {
  const [name, id = ""] = location.hash.slice(1).split("/");
  const others = { try: tryScreen, review: reviewScreen, summary: summaryScreen, history: historyScreen, download: downloadScreen };
  const tab = Object.hasOwn(others, name) ? name : "concepts";
  const which = ["moved", "unanswered"].includes(name) ? name : "concept";
  screen = tab === "concepts" ? conceptsScreen(which, decodeURIComponent(id)) : others[tab]();
  for (const link of document.querySelectorAll("nav a")) {
    link.hash === `#${tab}` ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current");
  }
  document.activeElement.blur();
  fill(document.getElementById("screen"), screen.element);
  screen.refresh?.();
}

session.onChange = () => {
  const { busy, moved, version, tested, documents, problem } = session.state;
  const parts = [
    busy ? "Saved. Updating…" : count(documents, "document"),
    !busy && version[1] > 0 && moved > 0 && h("a", { href: "#moved" }, `${moved.toLocaleString("en")} moved`),
    !busy && tested != null && `${(100 * tested).toFixed(1)}% right on the test data`,
  ];
  fill(document.getElementById("status"), parts.filter(Boolean).map((part, i) => [i > 0 && " · ", part]));
  if (problem && !busy) complain(`The model could not be updated: ${problem} You can undo the edit under History.`);
  screen ? screen.refresh?.() : route();
};

addEventListener("hashchange", () => (complain(""), route()));
addEventListener("keydown", (event) => screen?.onKey?.(event));
addEventListener("unhandledrejection", (event) => complain(event.reason.message));
ask("state").then(accept);
setInterval(() => document.hidden || ask("state").then(accept), POLL_MILLISECONDS);
