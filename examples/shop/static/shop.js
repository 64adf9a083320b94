// Browsers may keep a page for Back in spite of `no-store`. Its order may have been paid since, or
// its shopper have logged out.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  document.body.hidden = true;
  location.reload();
});

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString(
    document.documentElement.dataset.locale,
    { dateStyle: "medium", timeStyle: "short" },
  );
}
