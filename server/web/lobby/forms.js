import { el } from "../dom.js";

/**
 * A form that shows its own errors, and acts once for a double click or a held key. Its buttons
 * are never disabled, which would take their focus.
 * @param {(button: string) => Promise<unknown>} submit Is told the pressed button's text.
 * @param {...(Node | string)} children A control's `name` is its field in the API.
 */
export function form(submit, ...children) {
  const error = el("p", { className: "bad", role: "alert" });
  const element = el("form", {}, ...children, error);
  // The server may answer between the two clicks, so being busy is not guard enough.
  element.onclick = ({ detail, target }) =>
    !(detail > 1 && target instanceof Element && target.closest("button"));
  element.onkeydown = ({ repeat, key }) => !(repeat && key === "Enter");
  element.oninput = () => error.replaceChildren();
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    error.textContent = "";
    try {
      await submit(event.submitter?.textContent ?? "");
    } catch (cause) {
      error.textContent = withLabels(/** @type {Error} */ (cause).message, element);
      error.scrollIntoView({ block: "nearest" });
    }
    element.ariaBusy = null;
    // A button that gave way to another, as Pause does to Resume, hands its focus on.
    const hasFocus = document.activeElement !== document.body;
    if (!hasFocus || document.activeElement?.checkVisibility() === false) {
      const buttons = [...element.querySelectorAll("button")];
      buttons.find((button) => button.checkVisibility())?.focus({ preventScroll: true });
    }
  };
  return element;
}

/**
 * Replace the fields that the API names in backticks with the labels that the user sees.
 * @param {string} message
 * @param {HTMLFormElement} element
 */
const withLabels = (message, element) =>
  message.replace(/`(\w+)`/g, (quoted, name) => {
    const control = /** @type {HTMLInputElement | null} */ (element.elements.namedItem(name));
    const label = control?.labels?.[0]?.querySelector("span")?.textContent ?? control?.ariaLabel;
    return label ? `“${label}”` : quoted;
  });

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => el("label", {}, el("span", {}, label), control);

/** @param {string[]} values */
export const choice = (values) => el("select", {}, ...values.map((v) => el("option", {}, v)));

/**
 * @param {string} label
 * @param {string} value
 */
export function copyable(label, value) {
  const box = el("input", { value, readOnly: true, onfocus: () => box.select() });
  return el("div", { className: "copyable" }, field(label, box));
}
