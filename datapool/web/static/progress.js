// Follows a provision while the pool works on it, and loads the page anew when it has moved on.

const BUSY_MILLISECONDS = 500;
const WAITING_MILLISECONDS = 2000;

const panel = document.querySelector("#activity");
const { url, state, waitsFor, count } = panel.dataset;
const { format } = new Intl.NumberFormat(document.documentElement.lang);

function show({ text, done, total }) {
  const heading = panel.querySelector("[role=status]");
  // A screen reader speaks at each change.
  if (heading.textContent !== text) heading.textContent = text;
  if (total) {
    Object.assign(panel.querySelector("progress"), { max: total, value: done });
    panel.querySelector(".count").textContent = count.replace("{done}", format(done)).replace("{total}", format(total));
  }
}

async function poll() {
  const response = await fetch(url, { headers: { Accept: "application/json" } }).catch(() => null);
  if (response?.status === 401) return location.reload();
  if (response?.ok) {
    const now = await response.json();
    if (now.state !== state || String(now.activity?.waits_for ?? "") !== waitsFor) return location.reload();
    show(now.activity);
  }
  setTimeout(poll, response?.ok && !waitsFor ? BUSY_MILLISECONDS : WAITING_MILLISECONDS);
}

poll();
