// A form that is sent in the usual way adds to the history, and Back would then lead to a login
// that hands the shopper straight over again. Sent from here, the login leaves nothing behind.
const TIMEOUT_MS = 10_000;

const form = document.forms[0];
const problem = /** @type {HTMLElement} */ (document.querySelector("[data-problem]"));

/** @returns {Promise<string | undefined>} Why the login failed, if it did. */
async function logIn() {
  const response = await fetch(form.action, {
    method: "POST",
    body: new URLSearchParams(/** @type {string[][]} */ ([...new FormData(form)])),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return undefined;
  const answer = new DOMParser().parseFromString(await response.text(), "text/html");
  return answer.querySelector("[data-problem]")?.textContent || form.dataset.noAnswer;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  problem.textContent = "";
  const failure = await logIn().catch(() => form.dataset.noAnswer);
  form.ariaBusy = null;
  if (failure) problem.textContent = failure;
  else location.replace(`/login?${new URLSearchParams({ return_to: form.return_to.value })}`);
});
