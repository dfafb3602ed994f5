// Sends a dropped folder, zip or files without leaving the page. It needs follow.js.
"use strict";

/** It comes and goes with the deadline, an extension and the close. */
const uploadForm = () => document.getElementById("upload");

function say(text, isBad = false) {
  const line = document.getElementById("sending");
  Object.assign(line, { textContent: text, className: isBad ? "notice alarm" : "notice plain" });
  line.scrollIntoView({ block: "nearest" });
}

async function childrenOf(folder) {
  const [reader, all] = [folder.createReader(), []];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return all;
    all.push(...batch);
  }
}

/** As [path, file], without what the server would leave out anyway. */
async function filesIn(entry, isTop = true) {
  const litter = JSON.parse(uploadForm().dataset.litter);
  if (!isTop && litter.names.includes(entry.name.toLowerCase())) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((ok, fail) => entry.file(ok, fail))]];
  const children = await childrenOf(entry);
  if (!isTop && children.some((child) => litter.marks.includes(child.name))) return [];
  return (await Promise.all(children.map((child) => filesIn(child, false)))).flat();
}

async function send(files) {
  const form = uploadForm();
  if (!files.length) return say("There are no files in that.", true);
  if (files.reduce((size, [, file]) => size + file.size, 0) > form.dataset.most) {
    return say(`Not sent: an upload may be at most ${form.dataset.limit}. Send only the bot's own files.`, true);
  }
  const body = new FormData();
  for (const [path, file] of files) body.append("file", file, path);
  say("Sending…");
  try {
    const headers = { "X-CSRFToken": form.elements.csrf_token.value };
    const response = await fetch("/api/versions", { method: "POST", body, headers });
    if (response.status === 401) return say("Not sent: you are no longer signed in.", true);
    const answer = await response.json().catch((error) => {
      if (response.status !== 413) throw error;
      return { error: "It is too large. Send only the bot's own files." }; // A proxy's refusal is not JSON.
    });
    say(response.ok ? "Received. Its check is below." : `Not taken. ${answer.error}`, !response.ok);
  } catch {
    say("The server did not answer. Unless the version shows below, send it again.", true);
  }
  form.reset();
  followPage();
}

async function onDrop(event) {
  event.preventDefault();
  uploadForm().classList.remove("over");
  // Both lists are emptied once this handler first waits.
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const plain = [...event.dataTransfer.files].map((file) => [file.name, file]);
  try {
    await send(entries.length ? (await Promise.all(entries.map((entry) => filesIn(entry)))).flat() : plain);
  } catch {
    say("The browser could not read that. Zip the bot's folder, and send the zip.", true);
  }
}

document.addEventListener("submit", (event) => {
  if (event.target !== uploadForm()) return;
  event.preventDefault();
  send([...event.target.elements.file.files].map((file) => [file.name, file]));
});

// The whole page takes a drop: a near miss would otherwise open the file in its place.
const isUpload = (event) => uploadForm() && event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!isUpload(event)) return;
  event.preventDefault();
  uploadForm().classList.add("over");
});
addEventListener("dragleave", () => uploadForm()?.classList.remove("over"));
addEventListener("drop", (event) => isUpload(event) && onDrop(event));
