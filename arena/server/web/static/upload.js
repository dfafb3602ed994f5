// Upload a dropped folder, zip or files without leaving the page. This script needs follow.js.
"use strict";

/** Look the form up each time, because a deadline, an extension or closing can add or remove it. */
const uploadForm = () => document.getElementById("upload");

let isSending = false;

function showStatus(text, isError = false) {
  const line = document.getElementById("sending");
  Object.assign(line, { textContent: text, className: isError ? "notice alarm" : "notice plain" });
  line.scrollIntoView({ block: "nearest" });
}

async function childrenOf(folder) {
  const reader = folder.createReader();
  const children = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return children;
    children.push(...batch);
  }
}

/** Return the files under an entry as [path, file] pairs, without those that the server would ignore anyway. */
async function filesIn(entry, isTop = true) {
  const ignored = JSON.parse(uploadForm().dataset.ignoredFiles);
  if (!isTop && ignored.names.includes(entry.name.toLowerCase())) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const children = await childrenOf(entry);
  if (!isTop && children.some((child) => ignored.marks.includes(child.name))) return [];
  return (await Promise.all(children.map((child) => filesIn(child, false)))).flat();
}

async function send(files) {
  const form = uploadForm();
  if (isSending) return showStatus("Your last upload is still being sent.");
  if (!files.length) return showStatus("There are no files in that.", true);
  if (files.reduce((size, [, file]) => size + file.size, 0) > form.dataset.maxBytes) {
    return showStatus(`Not sent: an upload may be at most ${form.dataset.limit}. Send only the bot's own files.`, true);
  }
  const body = new FormData();
  for (const name of ["form_id", "days_late"]) body.append(name, form.elements[name].value);
  for (const [path, file] of files) body.append("file", file, path);
  showStatus("Sending…");
  isSending = true;
  try {
    const headers = { "X-CSRFToken": form.elements.csrf_token.value };
    const response = await fetch("/api/versions", { method: "POST", body, headers });
    if (response.status === 401) return showStatus("Not sent: you are no longer signed in.", true);
    const answer = await response.json().catch((error) => {
      if (response.status !== 413) throw error;
      // A proxy's refusal is not JSON.
      return { error: "It is too large for the proxy in front of the server. Send less, or tell your teacher." };
    });
    // If no answer came, the id stays, so that sending the same files again cannot make a second version.
    if (response.ok) form.elements.form_id.value += "+";
    showStatus(response.ok ? "Received. Its check is below." : `Not taken. ${answer.error}`, !response.ok);
  } catch {
    showStatus("The server did not answer. Unless the version shows below, send it again.", true);
  } finally {
    isSending = false;
  }
  form.reset();
  followPage();
}

async function onDrop(event) {
  event.preventDefault();
  uploadForm().classList.remove("over");
  // Both lists are emptied once this handler first waits.
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const plainFiles = [...event.dataTransfer.files].map((file) => [file.name, file]);
  try {
    await send(entries.length ? (await Promise.all(entries.map((entry) => filesIn(entry)))).flat() : plainFiles);
  } catch {
    showStatus("The browser could not read that. Zip the bot's folder, and send the zip.", true);
  }
}

document.addEventListener("submit", (event) => {
  if (event.target !== uploadForm()) return;
  event.preventDefault();
  send([...event.target.elements.file.files].map((file) => [file.name, file]));
});

// The whole page accepts a drop. Otherwise the browser would open a file that is dropped just beside the form.
const isUpload = (event) => uploadForm() && event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!isUpload(event)) return;
  event.preventDefault();
  uploadForm().classList.add("over");
});
addEventListener("dragleave", () => uploadForm()?.classList.remove("over"));
addEventListener("drop", (event) => isUpload(event) && onDrop(event));
