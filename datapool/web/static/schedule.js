// Keeps the state of a running schedule up to date, and leaves what is typed elsewhere on the page alone.
const running = () => document.querySelector("section[id]:has([data-running])");

for (let section = running(); section; section = running()) {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const fresh = page.getElementById(section.id);
  if (!fresh) break;
  if (fresh.textContent !== section.textContent) section.replaceWith(fresh);
}
