// Drag and drop, and real progress. Without this script the form is sent as any other.

const form = document.querySelector("#upload");
const input = form.elements.file;
const zone = form.querySelector(".drop-zone");
const button = form.querySelector("button[type=submit]");
const problem = form.querySelector("[role=alert]");
const sending = form.querySelector(".sending");

function complain(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

function checkSize() {
  const tooLarge = input.files[0]?.size > Number(form.dataset.maxBytes);
  complain(tooLarge ? form.dataset.tooLarge : "");
  return !tooLarge;
}

function showProgress({ loaded, total }) {
  const percent = Math.floor((100 * loaded) / total);
  sending.querySelector("progress").value = percent;
  sending.querySelector("span").textContent = percent < 100 ? `Uploading: ${percent}%` : "Storing the file";
}

function setBusy(busy) {
  button.disabled = busy;
  sending.hidden = !busy;
}

function send() {
  // Only XMLHttpRequest reports an upload's progress.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.addEventListener("progress", showProgress);
  request.addEventListener("loadend", () => {
    if (request.status === 201) return location.assign(request.response.url);
    setBusy(false);
    complain(request.response?.detail ?? "The upload broke off. Check your connection, reload this page and try again.");
  });
  setBusy(true);
  request.send(new FormData(form));
}

// The operator picks a supplier, and then among that one's channels.
function showChannels() {
  for (const option of form.querySelectorAll("option[data-supplier]")) {
    option.hidden = option.disabled = option.dataset.supplier !== form.elements.supplier.value;
    option.selected &&= !option.hidden;
  }
}

showChannels();
form.elements.supplier.addEventListener("change", showChannels);
input.addEventListener("change", checkSize);
form.addEventListener("submit", (event) => {
  const fits = checkSize();
  // A dry run answers with a page, which the browser must fetch itself.
  if (fits && "dryRun" in form.dataset) return setBusy(true);
  event.preventDefault();
  if (fits) send();
});
// The Back button shows the page as it was left.
addEventListener("pageshow", () => setBusy(false));

// The whole page takes a drop, since a browser would open a file that misses the zone.
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("dragging");
});
addEventListener("dragleave", () => zone.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("dragging");
  const { files } = event.dataTransfer;
  if (files.length !== 1) return complain("Drop one file. To deliver several together, pack them in a ZIP file.");
  input.files = files;
  checkSize();
});
