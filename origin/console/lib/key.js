// The admin key. Session storage is the tab's own, and goes with it.

const NAME = "doorbuster.admin-key";

export const adminKey = () => sessionStorage.getItem(NAME);

/** @param {string} key */
export const keepKey = (key) => sessionStorage.setItem(NAME, key);

export const forgetKey = () => sessionStorage.removeItem(NAME);

/** Sends `refused` when the origin stops taking the key, as it does after a rotation. */
export const keyEvents = new EventTarget();
