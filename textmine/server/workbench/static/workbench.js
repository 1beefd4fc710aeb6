// The frame around the screens, and what starts the page.

import { redo, resume, undo } from "./core/actions.js";
import { h, render } from "./core/render.js";
import { address, follow, screenName } from "./core/route.js";
import { latest, watch } from "./core/server.js";
import { onUpdate, project, remember, state, update } from "./core/store.js";
import { _, documents, ngettext, number, percent, speak } from "./core/words.js";
import { button, link, NONE } from "./parts/controls.js";
import { addingScreen } from "./screens/adding.js";
import { conceptsScreen } from "./screens/concepts.js";
import { documentsScreen } from "./screens/documents.js";
import { downloadScreen } from "./screens/download.js";
import { historyScreen } from "./screens/history.js";
import { reviewKey, reviewScreen } from "./screens/review.js";
import { startScreen } from "./screens/start.js";
import { summaryScreen } from "./screens/summary.js";
import { trialScreen } from "./screens/trial.js";

/** @import {Child} from "./core/render.js" */

/** @returns {Record<string, [string, () => Child]>} */
function screens() {
  return {
    concepts: [_("Concepts"), conceptsScreen],
    documents: [_("Documents"), documentsScreen],
    review: [_("Review"), reviewScreen],
    try: [_("Try a text"), trialScreen],
    summary: [_("Summary"), summaryScreen],
    history: [_("History"), historyScreen],
    add: [_("Add documents"), addingScreen],
    download: [_("Download"), downloadScreen],
  };
}

function page() {
  const { status } = state;
  const brand = h("b", {}, "textmine");
  if (!status?.project) {
    const start = status && startScreen(status.recipes);
    return [h("header", {}, brand), banners(), main(_("Start"), start)];
  }
  const [title, screen] = screens()[screenName()] ?? screens().concepts;
  const tabs = Object.entries(screens()).map(([name, [label]]) =>
    h("a", { href: `#${name}`, "aria-current": name === screenName() && "page" }, label),
  );
  return [
    h("header", {}, brand, h("nav.tabs", { "aria-label": _("Screens") }, tabs), figures()),
    banners(),
    main(title, screen()),
    footer(),
    state.dialog?.(),
  ];
}

/** @param {string} title @param {Child} content */
function main(title, content) {
  document.title = `${title} · textmine`;
  /** @param {HTMLElement} element */
  function mounted(element) {
    if (!element.contains(document.activeElement)) element.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  return h("main", { key: title, tabindex: -1, mounted }, h("h1", {}, title), content);
}

function figures() {
  const { documents: size, unanswered, mine, moved, checked, tested } = project();
  /** @param {Record<string, string>} filter @param {string} text */
  const figure = (filter, text) => link(address("documents", filter), text);
  /** @param {Api["Accuracy"]} own */
  const values = (own) => ({
    share: percent(own.share),
    low: percent(own.low),
    high: percent(own.high),
    n: number(own.documents),
  });
  return h(
    "div.figures",
    {},
    figure({}, documents(size)),
    figure({ concept: NONE }, _("{n} with no label", { n: number(unanswered) })),
    figure({ only: "mine" }, _("{n} labelled here", { n: number(mine) })),
    checked
      ? figure(
          { only: "checked" },
          _("{share} right ({low}–{high}) in {n} spot checks", values(checked)),
        )
      : link(address("review", { queue: "random" }), _("Measure the accuracy")),
    tested &&
      h("span", {}, _("{share} right ({low}–{high}) in {n} test documents", values(tested))),
    moved > 0 && figure({ only: "moved" }, ngettext("{n} moved", "{n} moved", moved)),
  );
}

function banners() {
  const cutOff = {
    "": "",
    down: _("The server does not answer. Your changes wait here, and are saved when it is back."),
    token: _("The server was started again. Open the address that it printed: your changes wait."),
  }[state.cutOff];
  const failure = state.status?.project?.problem;
  const close = button("×", () => update({ problem: "" }), {
    look: "sign",
    "aria-label": _("Close"),
  });
  return h(
    "div.banners",
    { role: "alert" },
    cutOff && h("p", {}, cutOff),
    failure && h("p", {}, `${_("The model could not learn the last change:")} ${failure}`),
    state.problem && !state.dialog && !cutOff && h("p", {}, state.problem, close),
  );
}

function footer() {
  const { outbox, notice, done, undone } = state;
  const unsaved = ngettext("Saving {n} change…", "Saving {n} changes…", outbox.length);
  const activity = outbox.length ? unsaved : project().busy && _("Learning…");
  return h(
    "footer",
    {},
    button(_("Undo"), () => undo(), { off: !done.length }),
    button(_("Redo"), redo, { off: !undone.length }),
    h("span.notice", { role: "status" }, notice),
    activity && h("span.quiet.waiting", {}, activity),
  );
}

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function command(event) {
  const target = /** @type {Element} */ (event.target);
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  // An input method's first key comes before it is composing.
  const isComposing = event.isComposing || event.key === "Process";
  if (isTyping || isComposing || event.repeat || event.altKey || state.dialog) return undefined;
  if (event.key === "Escape" && state.problem) return () => update({ problem: "" });
  if (!state.status?.project) return undefined;
  if (!(event.ctrlKey || event.metaKey)) {
    return screenName() === "review" ? reviewKey(event) : undefined;
  }
  if (event.key.toLowerCase() !== "z") return undefined;
  return event.shiftKey ? redo : () => undo();
}

addEventListener("keydown", (event) => {
  const action = command(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// The second click of a double click would land on whatever has slid under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// A file that misses the drop zone would replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    const isBox = /** @type {Element} */ (event.target).matches("input, textarea");
    if (!isBox) event.preventDefault();
  });
}

addEventListener("hashchange", follow);
onUpdate(() => render(/** @type {Element} */ (document.getElementById("page")), page()));
const messages = (await latest("messages", "/messages", undefined))?.value;
if (messages) speak(messages);
watch((status) => {
  const before = state.status?.project?.key;
  // Another project is served at this address now, so nothing here may be sent to it.
  if (before && before !== status.project?.key) return location.reload();
  update({ status });
  if (status.project && !before) {
    remember(status.project.key);
    resume();
  }
});
