// In the schema review, the line "All" sets each decision, and shows one only if all lines have it.

const editor = document.querySelector("#editor");
const having = (decision) => [...editor.querySelectorAll(`[data-decision="${decision}"]`)];

editor.addEventListener("input", ({ target }) => {
  if (target.matches("[data-all]")) for (const one of having(target.value)) one.checked = true;
  // Whoever picks a new name means that the column is renamed.
  if (target.matches(".decisions select")) target.parentElement.querySelector("[value=rename]").checked = true;
  for (const all of editor.querySelectorAll("[data-all]")) all.checked = having(all.value).every((one) => one.checked);
});
