// The plan editor. The form carries the whole unsaved plan, and the server answers with the page for it.

const PAUSE_MILLISECONDS = 300;
const editor = document.querySelector("#editor");
let leaving = false;
let edits = 0;
let timer;
let previewing = Promise.resolve();

async function send(url, submitter) {
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(new FormData(editor, submitter)) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.redirected) throw new Error("You are no longer signed in. Reload the page to sign in again.");
  if (!response.ok) throw new Error(page.querySelector("main p")?.textContent ?? response.statusText);
  return page;
}

function complain(error) {
  const trouble = editor.querySelector("#trouble");
  trouble.textContent = error?.message ?? "";
  trouble.hidden = !error;
}

// Only the parts that hold no input are replaced, and only by an answer about the latest edit.
async function update(url, edit) {
  if (edit !== edits) return;
  const page = await send(url);
  if (edit !== edits) return;
  for (const part of page.querySelectorAll("[data-live]")) document.getElementById(part.id)?.replaceWith(part);
  complain(null);
}

// One at a time, since a large sample takes a while to read.
function preview(edit) {
  const url = editor.querySelector("#preview")?.dataset.url;
  if (url) previewing = previewing.then(() => update(url, edit)).catch(complain);
}

async function redraw(url, submitter) {
  const focused = document.activeElement.id;
  const edit = ++edits;
  editor.inert = true;
  try {
    const drawn = (await send(url, submitter)).querySelector("#editor");
    drawn.querySelector("#preview")?.replaceChildren(...(editor.querySelector("#preview")?.childNodes ?? []));
    editor.replaceChildren(...drawn.childNodes);
    editor.action = drawn.getAttribute("action");
    history.replaceState(null, "", editor.action);
    preview(edit);
  } catch (error) {
    complain(error);
  }
  editor.inert = false;
  document.getElementById(focused)?.focus({ preventScroll: true });
}

editor.addEventListener("input", ({ target }) => {
  // Until the server says otherwise.
  editor.querySelector("#standing").dataset.unsaved = "";
  clearTimeout(timer);
  if (target.matches("[data-redraw]")) return redraw(editor.action);
  const edit = ++edits;
  timer = setTimeout(() => update(editor.action, edit).then(() => preview(edit), complain), PAUSE_MILLISECONDS);
});

editor.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  leaving = Boolean(link?.matches("[data-discard]"));
  if (leaving || link?.pathname !== new URL(editor.action).pathname) return;
  event.preventDefault();
  redraw(link.href);
});

editor.addEventListener("submit", (event) => {
  leaving = event.submitter.matches("[data-saves]");
  if (leaving) return;
  event.preventDefault();
  redraw(editor.action, event.submitter);
});

editor.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "note") return;
  event.preventDefault();
  editor.querySelector("button[value=save]").click();
});

addEventListener("beforeunload", (event) => {
  if (!leaving && editor.querySelector("[data-unsaved]")) event.preventDefault();
});

preview(edits);
