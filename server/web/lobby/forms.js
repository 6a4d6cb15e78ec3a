import { el } from "../dom.js";

/**
 * A form that shows its own errors, and cannot be sent twice at once.
 * @param {(button: string) => Promise<unknown>} submit Is told the pressed button's text.
 * @param {...(Node | string)} children
 */
export function form(submit, ...children) {
  const error = el("p", { className: "bad", role: "alert" });
  const element = el("form", {}, ...children, error);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    error.textContent = "";
    try {
      await submit(event.submitter?.textContent ?? "");
    } catch (cause) {
      error.textContent = /** @type {Error} */ (cause).message;
    }
    element.ariaBusy = null;
  };
  return element;
}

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
