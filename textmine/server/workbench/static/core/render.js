// A screen is a function from the state to a tree of `h`, and `render` makes the page match it.
// Text only ever becomes text nodes, so nothing that a user wrote can be markup.

/**
 * @typedef {{tag: string, props: Props, children: Tree[]} | string} Tree
 * @typedef {Tree | number | false | null | undefined} Single
 * @typedef {Single | Several} Child
 * @typedef {{[index: number]: Child, length: number}} Several
 * @typedef {Record<string, unknown>} Props
 * Attributes and `on…` handlers. An element lasts as long as its `key`, and `mounted` is called
 * with it once it is on the page.
 */

const PROPERTIES = ["value", "checked", "selected"];
/** @type {WeakMap<Node, Tree>} */
const drawn = new WeakMap();
/** @type {(() => void)[]} */
const mountings = [];

/**
 * @param {string} tag With its classes, as in `div.card.wide`.
 * @param {Props} props
 * @param {Child[]} children
 * @returns {Tree}
 */
export function h(tag, props = {}, ...children) {
  return { tag, props, children: children.flatMap(trees) };
}

/**
 * What is absent becomes an empty text, so that its neighbours keep their places.
 * @param {Child} child
 * @returns {Tree[]}
 */
function trees(child) {
  if (Array.isArray(child)) return child.flatMap(trees);
  if (child === false || child === null || child === undefined) return [""];
  return [typeof child === "number" ? String(child) : /** @type {Tree} */ (child)];
}

/** @param {Element} root @param {Child} content */
export function render(root, content) {
  const focused = ancestry(document.activeElement);
  patchChildren(root, trees(content));
  const survivor = focused.find((element) => element.isConnected);
  if (survivor && survivor !== focused[0]) {
    if (survivor.tabIndex < 0) survivor.tabIndex = -1;
    survivor.focus({ preventScroll: true });
  }
  for (const mounted of mountings.splice(0)) mounted();
}

/** @param {Element | null} element @returns {HTMLElement[]} */
function ancestry(element) {
  return element instanceof HTMLElement ? [element, ...ancestry(element.parentElement)] : [];
}

/** Keyed trees are known by their key, and others by their place. @param {Tree[]} siblings */
function identities(siblings) {
  let place = 0;
  return siblings.map((tree) => {
    if (typeof tree === "string") return `text ${place++}`;
    return tree.props.key === undefined
      ? `${tree.tag} ${place++}`
      : `${tree.tag}#${tree.props.key}`;
  });
}

/** @param {Element} parent @param {Tree[]} children */
function patchChildren(parent, children) {
  const nodes = [...parent.childNodes];
  const known = identities(nodes.map((node) => drawn.get(node) ?? ""));
  const spare = new Map(nodes.map((node, place) => [known[place], node]));
  const wanted = identities(children).map((identity, place) => {
    const node = spare.get(identity) ?? create(children[place]);
    spare.delete(identity);
    return node;
  });
  const kept = new Set(wanted);
  for (const node of nodes) if (!kept.has(node)) node.remove();
  wanted.forEach((node, place) => {
    patch(node, children[place]);
    const there = parent.childNodes[place] ?? null;
    if (there !== node) parent.insertBefore(node, there);
  });
}

/** @param {Tree} tree @returns {ChildNode} */
function create(tree) {
  if (typeof tree === "string") return document.createTextNode("");
  const [name, ...classes] = tree.tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  const { mounted } = tree.props;
  if (mounted instanceof Function) mountings.push(() => mounted(element));
  return element;
}

/** @param {ChildNode} node @param {Tree} tree */
function patch(node, tree) {
  const before = drawn.get(node);
  drawn.set(node, tree);
  if (typeof tree === "string") {
    if (before !== tree) node.textContent = tree;
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const old = typeof before === "object" ? before.props : {};
  patchChildren(element, tree.children);
  for (const name of Object.keys({ ...old, ...tree.props })) {
    const value = tree.props[name];
    const current = PROPERTIES.includes(name) ? Reflect.get(element, name) : old[name];
    if (value !== current || !(name in old)) assign(element, name, value);
  }
}

/** @param {HTMLElement} element @param {string} name @param {unknown} value */
function assign(element, name, value) {
  if (name === "key" || name === "mounted") return;
  const isAbsent = value === undefined || (value === false && !name.startsWith("aria-"));
  if (name.startsWith("on") || PROPERTIES.includes(name)) Reflect.set(element, name, value);
  else if (name === "style") element.style.cssText = String(value ?? "");
  else if (isAbsent) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}
