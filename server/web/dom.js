/**
 * Make an element. Children that are strings stay text, whoever wrote them.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} title
 * @param {...(Node | string)} children
 */
export function section(title, ...children) {
  return el("section", {}, el("h2", {}, title), ...children);
}

/**
 * Replace the children only if they differ, since that swallows a click and drops a selection.
 * @param {HTMLElement} parent
 * @param {...(Node | string)} children
 */
export function update(parent, ...children) {
  const wanted = /** @type {HTMLElement} */ (parent.cloneNode());
  wanted.append(...children);
  if (!wanted.isEqualNode(parent)) parent.replaceChildren(...wanted.childNodes);
}

/**
 * Make these the children, moving as few as it can, since one that moves loses its focus.
 * @param {HTMLElement} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  for (const [place, child] of children.entries()) {
    const there = parent.children.item(place);
    if (there !== child) parent.insertBefore(child, there);
  }
}

/**
 * Size a canvas for the screen's pixels, clear it, and let it be drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function clearedContext(canvas, width, height) {
  const [across, down] = [width, height].map((n) => Math.max(1, Math.round(n * devicePixelRatio)));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** The address's fragment. It is never sent to a server, so tokens travel in it. */
export function fragment() {
  return new URLSearchParams(location.hash.slice(1));
}
