// One intention, one action: a double click or a held key never acts twice, nor on whatever has
// taken the place of the button that it began on.

/** The usual longest gap within a double click. */
const REST_MS = 500;

/** @type {WeakMap<Element, number>} How many things each button is waiting for. */
const waits = new WeakMap();

/** @param {Element} button */
export const isWaiting = (button) => !!waits.get(button);

/**
 * Not `disabled`, which would drop the keyboard's focus.
 * @param {Element} button
 * @param {Promise<unknown>} work
 */
export async function disableDuring(button, work) {
  waits.set(button, (waits.get(button) ?? 0) + 1);
  button.ariaDisabled = "true";
  try {
    await work;
  } finally {
    waits.set(button, (waits.get(button) ?? 1) - 1);
    if (!isWaiting(button)) button.ariaDisabled = null;
  }
}

/** For a button that has just changed its meaning, as from Pause to Resume. @param {Element} button */
export function rest(button) {
  disableDuring(button, new Promise((resolve) => setTimeout(resolve, REST_MS)));
}

/** Call it once. A control with `data-repeats`, such as Next, takes every click. */
export function ignoreRepeatedPresses() {
  let beganOnControl = false;

  /** @param {MouseEvent} event */
  function onMouse(event) {
    if (event.detail > 1 && beganOnControl) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.detail === 1 && event.target instanceof Element) {
      beganOnControl = !!event.target.closest(":is(button, a, summary):not([data-repeats])");
    }
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  }

  addEventListener("mousedown", onMouse, { capture: true });
  addEventListener("click", onMouse, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
