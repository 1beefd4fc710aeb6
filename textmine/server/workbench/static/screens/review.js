// One document at a time. The next cards are already here, so none waits for the server.

import { act, redo, skip, undo } from "../core/actions.js";
import { h } from "../core/render.js";
import { address, parameters } from "../core/route.js";
import { latest, newKey, use } from "../core/server.js";
import { project, setDraft, setTicks, state, toggled, update, work } from "../core/store.js";
import { _ } from "../core/words.js";
import { button, NONE, tick, waiting } from "../parts/controls.js";
import { learnName, named } from "../parts/labelling.js";
import { details, verdict } from "../parts/list.js";
import { legend, marked, names } from "../parts/reasons.js";
import { pickConcept } from "../parts/search.js";

/** @import {QueueKind, Reviewed} from "../core/store.js" */

const TAB = newKey();
const FEW_CARDS = 6;
const KEYED_CHOICES = 9;

/** @returns {QueueKind} */
function queueKind() {
  const { queue } = parameters();
  return queue === "random" || queue === "doubtful" ? queue : "useful";
}

/** @returns {Reviewed | undefined} */
function current() {
  const question = state.queues[queueKind()]?.[0];
  return question && { kind: queueKind(), question };
}

export function reviewScreen() {
  const kind = queueKind();
  const queues = {
    useful: [_("Most useful"), _("The documents that teach the model most.")],
    random: [_("Spot checks"), _("Documents drawn at random. They measure the accuracy.")],
    doubtful: [_("Doubtful labels"), _("Labels that a person gave, the most doubtful first.")],
  };
  const tabs = Object.entries(queues).map(([queue, [name]]) =>
    h("a", { href: address("review", { queue }), "aria-current": queue === kind }, name),
  );
  const isExhausted = state.exhausted[kind] === circumstances();
  if ((state.queues[kind]?.length ?? 0) < FEW_CARDS && !isExhausted) refill(kind);
  const reviewed = current();
  return [
    h(
      "div.row",
      {},
      h("nav.tabs", { "aria-label": _("Queues") }, tabs),
      h("span.quiet", {}, queues[kind][1]),
    ),
    reviewed ? card(reviewed) : isExhausted ? finished(kind) : waiting(),
  ];
}

/** While these stay the same, the server has nothing new to offer. */
function circumstances() {
  return `${state.status?.version} ${state.done.length} ${Object.keys(state.queues)}`;
}

/** @param {QueueKind} kind */
function held(kind) {
  const passed = state.done.flatMap(({ reviewed }) => (reviewed?.kind === kind ? [reviewed] : []));
  const questions = [...Object.values(state.queues).flat(), ...passed.map((own) => own.question)];
  return questions.map((question) => question.digest);
}

/** @param {QueueKind} kind */
function refill(kind) {
  work(`queue ${kind}`, async () => {
    const before = circumstances();
    const reply = await latest(`queue ${kind}`, "/queue", { kind, tab: TAB, had: held(kind) });
    const had = new Set(held(kind));
    const fresh = reply?.value?.questions.filter((question) => !had.has(question.digest)) ?? [];
    const queue = [...(state.queues[kind] ?? []), ...fresh];
    if (fresh.length) update({ queues: { ...state.queues, [kind]: queue } });
    else update({ exhausted: { ...state.exhausted, [kind]: before } });
    if (reply?.problem) update({ problem: reply.problem });
  });
}

/** @param {QueueKind} kind */
function finished(kind) {
  const others = state.done.filter((step) => step.key || step.reviewed?.kind !== kind);
  const reason =
    kind === "doubtful"
      ? _("No label is left to check. Doubts need ten labelled documents or more.")
      : _("No document is left. The rest are labelled, skipped, or open in another tab.");
  return h(
    "div.card",
    {},
    h("p", {}, reason),
    others.length < state.done.length &&
      button(_("Bring back the skipped ones"), () => update({ done: others })),
  );
}

/** @param {Api["Question"]} question */
function ticked(question) {
  return state.ticks[question.digest] ?? question.ticked;
}

/** With those that were searched for. @param {Api["Question"]} question */
function choices(question) {
  const own = question.choices.map((choice) => choice.id);
  const found = state.ticks[`found ${question.digest}`] ?? [];
  return [...question.choices, ...found.filter((id) => !own.includes(id)).map(named)];
}

/** @param {Api["Question"]} question @param {string} id */
function toggle(question, id) {
  setTicks(question.digest, toggled(ticked(question), id));
}

/** @param {Reviewed} reviewed @param {string[]} labels */
function answer(reviewed, labels) {
  const { kind, question } = reviewed;
  /** @type {Api["Labelling"]} */
  const action = {
    do: "label",
    digests: [question.digest],
    labels: labels.length ? labels : [NONE],
  };
  action.shown = kind === "random" ? question.ticked : null;
  action.checked = kind === "doubtful";
  act(action, reviewed);
}

/** @param {Api["Question"]} question */
function search(question) {
  pickConcept(_("Add a label"), (concept) => {
    const found = `found ${question.digest}`;
    learnName(concept);
    setTicks(found, [...new Set([...(state.ticks[found] ?? []), concept.id])]);
    setTicks(question.digest, [...new Set([...ticked(question), concept.id])]);
    document.querySelector("article")?.focus({ preventScroll: true });
  });
}

function back() {
  const kind = queueKind();
  const step = state.done.findLast(({ reviewed }) => reviewed?.kind === kind);
  if (step) undo(step);
}

/** @param {Reviewed} reviewed */
function card(reviewed) {
  const { question } = reviewed;
  const chosen = choices(question).filter(({ id }) => ticked(question).includes(id));
  /** @param {string} key @param {string} text */
  const keyed = (key, text) => [h("kbd", { "aria-hidden": true }, key), ` ${text}`];

  /** @param {Api["Named"]} own @param {number} place */
  const choice = ({ id, name }, place) =>
    h(
      "div.choice",
      { key: id },
      tick(
        h("span", {}, place < KEYED_CHOICES ? keyed(`${place + 1}`, name) : name),
        ticked(question).includes(id),
        () => toggle(question, id),
      ),
      button(_("only"), () => answer(reviewed, [id]), {
        look: "quiet",
        "aria-label": _("Save with only {name}", { name }),
      }),
    );

  /** @param {HTMLElement} element */
  function mounted(element) {
    if (!state.dialog) element.focus({ preventScroll: true });
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  const save = _("Save: {labels}", { labels: names(chosen) });
  return h(
    "article.question",
    {
      key: question.digest,
      tabindex: -1,
      mounted,
      "aria-label": _("Document {id}", { id: question.id }),
    },
    h("div.card", {}, reading(question)),
    h(
      "div.card.answers",
      {},
      button(keyed("↵", save), () => answer(reviewed, ticked(question)), { look: "primary" }),
      choices(question).map(choice),
      h(
        "div.row",
        {},
        button(keyed("/", _("Another…")), () => search(question)),
        button(keyed("N", _("No concept fits")), () => answer(reviewed, [])),
        button(keyed("S", _("Skip")), () => skip(reviewed)),
        button(keyed("U", _("Back")), back),
      ),
      h(
        "small.quiet.keys",
        {},
        _("A number ticks a concept. With Shift, it saves that one alone."),
      ),
    ),
  );
}

/** The highlights come a moment later, and move nothing. @param {Api["Question"]} question */
function reading(question) {
  const { digest } = question;
  const whole = state.drafts.whole === digest;
  const label = question.ticked[0] ?? "";
  const { value } = use("question", "/explain", { digest, label, whole }, project().key);
  const length = question.pieces.reduce((sum, [text]) => sum + text.length, 0);
  const isCut = question.cut && !whole;
  const pieces = value && (isCut ? opening(value.pieces, length) : value.pieces);
  return [
    h("div.row.head", {}, verdict(question)),
    h("p.text.reading", {}, marked(pieces ?? question.pieces)),
    isCut && button(_("Read all"), () => setDraft("whole", digest)),
    h("div.notes", {}, details(question), value && legend(value)),
  ];
}

/** @param {Api["Card"]["pieces"]} pieces @param {number} length */
function opening(pieces, length) {
  /** @type {Api["Card"]["pieces"]} */
  const kept = [];
  let left = length - 1;
  for (const [text, weight] of pieces) {
    if (left > 0) kept.push([text.slice(0, left), weight]);
    left -= text.length;
  }
  kept.push(["…", 0]);
  return kept;
}

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
export function reviewKey(event) {
  const key = event.key.toLowerCase();
  if (key === "u") return event.shiftKey ? redo : back;
  const reviewed = current();
  if (!reviewed) return undefined;
  const { question } = reviewed;
  const isOnControl = /** @type {Element} */ (event.target).closest("a, button");
  if (key === "enter") return isOnControl ? undefined : () => answer(reviewed, ticked(question));
  if (key === "/") return () => search(question);
  if (key === "n") return () => answer(reviewed, []);
  if (key === "s") return () => skip(reviewed);
  // By the key's place, since Shift and the keyboard's layout change its character.
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
  const choice = choices(question)[Number(digit) - 1];
  if (!choice) return undefined;
  return event.shiftKey ? () => answer(reviewed, [choice.id]) : () => toggle(question, choice.id);
}
