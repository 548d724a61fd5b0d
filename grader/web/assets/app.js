// The page of `cudagrade serve`. A student's text is only ever set as text; the feedback is shown in a sandbox.
import { makeEditor } from "./editor.js";
import { call, recall, remember, requestFeedback, useToken } from "./service.js";

const MAX_FILE_BYTES = 1 << 20;
const MAX_LINE_BUTTONS = 6;
const VIEWS = ["task", "feedback", "examples"];
const $ = (id) => document.getElementById(id);

let exercise; // as the API gives it
let files; // the student's: {name, text}
let shown; // one of those, or of the staff's
let mistakes = []; // {name, line}, while the text is the one that was checked
let running; // the AbortController of a check

const editor = makeEditor($("source"), $("gutter"), (text) => {
  shown.text = text;
  saveDraft();
  showMistakes([]);
});

function say(text, tone = "") {
  $("status").textContent = text;
  $("status").className = tone;
}

function button(text, onClick) {
  return Object.assign(document.createElement("button"), { textContent: text, onclick: onClick });
}

function saveDraft() {
  if (!remember(`draft:${exercise.id}`, files)) say("This browser cannot keep your draft; download it.", "poor");
}

function starterFiles() {
  const starter = (name) => ({ name, text: exercise.starter.find((file) => file.name === name)?.text ?? "" });
  return [...new Set([...exercise.submit, ...exercise.starter.map((file) => file.name)])].map(starter);
}

function markMistakes() {
  editor.markLines(mistakes.filter(({ name }) => name === shown.name).map(({ line }) => line));
}

function showFile(file) {
  shown = file;
  editor.show(file, !files.includes(file));
  markMistakes();
  for (const tab of $("files").children) tab.setAttribute("aria-pressed", tab.file === file);
  $("remove").disabled = !files.includes(file) || exercise.submit.includes(file.name);
}

function showFiles(first = files[0]) {
  const tab = (file) => Object.assign(button(file.name, () => showFile(file)), { file });
  const given = (file) => Object.assign(tab(file), { className: "given", title: "The staff's; you can only read it" });
  $("files").replaceChildren(...files.map(tab), ...exercise.support.map(given));
  showFile(first);
  showMistakes([]);
}

function showMistakes(found) {
  mistakes = found;
  markMistakes();
  const jump = ({ name, line }) =>
    button(files.length > 1 ? `${name}:${line}` : `Line ${line}`, () => {
      if (shown.name !== name) showFile(files.find((file) => file.name === name));
      editor.goTo(line);
    });
  const distinct = new Map(mistakes.map((place) => [`${place.name}:${place.line}`, place]));
  $("lines").replaceChildren(...[...distinct.values()].slice(0, MAX_LINE_BUTTONS).map(jump));
}

function showView(view) {
  for (const name of VIEWS) {
    $(name).hidden = name !== view;
    $(`show-${name}`).setAttribute("aria-pressed", name === view);
    $(`show-${name}`).disabled = !$(name).firstChild;
  }
}

// The staff's Markdown was written for a folder: it links to files, and starts with commands for a shell.
function showDocument(place, html) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  for (const image of content.querySelectorAll("img")) image.replaceWith(image.alt);
  for (const block of content.querySelectorAll("pre")) if (block.textContent.startsWith("cudagrade new ")) block.remove();
  for (const link of content.querySelectorAll("a")) {
    const target = link.getAttribute("href");
    if (/^https?:\/\//.test(target)) Object.assign(link, { target: "_blank", rel: "noreferrer" });
    else if (target.startsWith("../README.md") && exercise.rules) link.onclick = showRules;
    else link.replaceWith(...link.childNodes);
  }
  place.replaceChildren(content);
}

function showRules(event) {
  event.preventDefault();
  $("rules").open = true;
  $("rules").firstChild.focus();
  $("rules").scrollIntoView();
}

// What `cudagrade explain` prints, for a student who has no shell.
function loadExamples(findings) {
  const example = (id) => {
    const place = document.createElement("div");
    call(`findings/${id}`).then(
      ({ html }) => showDocument(place, html),
      (failure) => (place.textContent = `The example of ${id} could not be loaded: ${failure.message}.`),
    );
    return place;
  };
  $("examples").replaceChildren(...[...new Set(findings.map(({ id }) => id))].map(example));
}

function showFeedback({ result, page }, isCurrent) {
  const frame = Object.assign(document.createElement("iframe"), { src: "frame", title: "Feedback" });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(page, "*"), { once: true });
  $("feedback").replaceChildren(frame);
  loadExamples(result.findings);
  showView("feedback");
  const places = result.findings.map(({ file, line }) => ({ name: file ?? result.file, line }));
  showMistakes(places.filter(({ name, line }) => isCurrent && line && files.some((file) => file.name === name)));
  const count = result.findings.length;
  if (result.status !== "graded") say(`No score: ${result.reason}`, result.status);
  else
    say(
      `${result.score} / ${result.max_score}${result.manual ? " for the automatic part" : ""}${count ? `, with ${count} mistake${count > 1 ? "s" : ""} to mend` : ""}`,
      result.score === result.max_score ? "good" : "poor",
    );
}

function setRunning(controller) {
  running?.abort();
  running = controller;
  if (document.activeElement === $("cancel")) $("check").focus();
  $("check").setAttribute("aria-disabled", Boolean(running));
  $("cancel").hidden = !running;
}

async function check() {
  if (running) return;
  setRunning(new AbortController());
  const { signal } = running;
  const sent = JSON.stringify(files);
  say("Checking…");
  try {
    const onBusy = () => say("The server is busy. Waiting for a place…");
    const feedback = await requestFeedback(exercise.id, files, signal, onBusy);
    showFeedback(feedback, sent === JSON.stringify(files));
  } catch (failure) {
    if (signal.aborted) return;
    if (failure.status === 401) askForToken();
    say(`Not checked: ${failure.message}.`, "poor");
  }
  setRunning(null);
}

async function textOf(upload) {
  const bytes = new Uint8Array(await upload.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2)] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

// A browser gives no folders, and an exercise of one file takes a source under any name.
function placeFor(name, names) {
  const base = (path) => path.split("/").pop().toLowerCase();
  const known = [...files, ...exercise.support].find((file) => base(file.name) === base(name));
  const isTheSource = name.endsWith(".cu") && names.filter((other) => other.endsWith(".cu")).length === 1;
  return known ?? (exercise.submit.length === 1 && isTheSource ? files[0] : { name, text: "" });
}

async function upload(uploads) {
  const texts = await Promise.all(uploads.map((each) => (each.size > MAX_FILE_BYTES ? "\0" : textOf(each))));
  const unfit = uploads.find((_, i) => texts[i].includes("\0"));
  if (unfit) return say(`${unfit.name} is not a text file of at most 1 MiB.`, "poor");
  const names = uploads.map((each) => each.name);
  const changes = names
    .map((name, i) => ({ file: placeFor(name, names), text: texts[i] }))
    .filter(({ file }) => !exercise.support.includes(file));
  if (!changes.length) return say("The staff's files cannot be replaced.", "poor");
  const isEdited = (file) => file.text && !exercise.starter.some(({ text }) => text === file.text);
  const lost = changes.filter(({ file, text }) => isEdited(file) && file.text !== text).map(({ file }) => file.name);
  if (lost.length && !confirm(`Replace your draft of ${lost.join(", ")}?`)) return;
  for (const { file, text } of changes) {
    file.text = text;
    if (!files.includes(file)) files.push(file);
  }
  showFiles(changes[0].file);
  say(`Loaded ${changes.map(({ file }) => file.name).join(", ")}.`);
  saveDraft();
}

function download() {
  const href = URL.createObjectURL(new Blob([shown.text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: shown.name.split("/").pop() }).click();
  URL.revokeObjectURL(href);
}

function addFile() {
  const name = prompt("The new file's name, such as helpers.cuh:")?.trim();
  if (!name) return;
  const known = [...files, ...exercise.support].find((file) => file.name === name);
  if (!known) files.push({ name, text: "" });
  showFiles(known ?? files.at(-1));
  saveDraft();
  $("source").focus();
}

function removeFile() {
  if (shown.text && !confirm(`Remove ${shown.name}?`)) return;
  files = files.filter((file) => file !== shown);
  showFiles();
  saveDraft();
  $("source").focus();
}

function startAgain() {
  if (!confirm("Discard your draft of this exercise, and go back to the starter?")) return;
  remember(`draft:${exercise.id}`, null);
  loadDraft();
  say("");
}

function loadDraft(name) {
  const draft = recall(`draft:${exercise.id}`) ?? starterFiles();
  const lacked = (file) => exercise.submit.includes(file.name) && !draft.some(({ name }) => name === file.name);
  files = [...starterFiles().filter(lacked), ...draft];
  showFiles(files.find((file) => file.name === name));
}

async function openExercise() {
  const id = $("exercise").value;
  const opened = await call(`exercises/${id}`);
  if (id !== $("exercise").value) return;
  exercise = opened;
  setRunning(null);
  history.replaceState(null, "", `#${id}`);
  remember("exercise", id);
  document.title = `${id} · cudagrade`;
  showDocument($("task-text"), exercise.task_html);
  if (!exercise.task) $("task-text").appendChild(document.createElement("h1")).textContent = exercise.title;
  showDocument($("rules-text"), exercise.rules_html);
  $("rules").hidden = !exercise.rules;
  $("feedback").replaceChildren();
  $("examples").replaceChildren();
  $("workspace").hidden = false;
  showView("task");
  loadDraft();
  say("");
}

async function openCourse() {
  const { exercises } = await call("exercises");
  $("exercise").replaceChildren(...exercises.map(({ id, title }) => new Option(`${id}: ${title}`, id)));
  const wanted = [location.hash.slice(1), recall("exercise")].find((id) => exercises.some((each) => each.id === id));
  $("exercise").value = wanted ?? exercises[0].id;
  $("choice").hidden = false;
  if (!$("sign-in").hidden) $("exercise").focus();
  $("sign-in").hidden = true;
  await openExercise();
}

function askForToken() {
  if (recall("token")) $("token-note").textContent = "That is not this class's token. Your instructor gives it to you.";
  $("sign-in").hidden = false;
  $("token").select();
}

function attempt(step) {
  $("problem").hidden = true;
  step().catch((failure) => {
    if (exercise) $("exercise").value = exercise.id;
    if (failure.status === 401) return askForToken();
    $("problem").textContent = `This could not be loaded: ${failure.message}.`;
    $("problem").hidden = false;
  });
}

$("exercise").onchange = () => attempt(openExercise);
$("check").onclick = check;
$("cancel").onclick = () => {
  setRunning(null);
  say("Stopped.");
};
$("upload").onclick = () => $("picker").click();
$("picker").onchange = () => {
  if ($("picker").files.length) upload([...$("picker").files]);
  $("picker").value = "";
};
$("download").onclick = download;
$("add").onclick = addFile;
$("remove").onclick = removeFile;
$("reset").onclick = startAgain;
for (const view of VIEWS) $(`show-${view}`).onclick = () => showView(view);
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  useToken($("token").value.trim());
  attempt(openCourse);
};
addEventListener("keydown", (event) => {
  if (exercise && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    check();
  }
});
addEventListener("hashchange", () => attempt(openCourse));
// Another tab has changed this draft; without this, the next key here would undo that.
addEventListener("storage", (event) => {
  if (exercise && event.key === `cudagrade:draft:${exercise.id}`) loadDraft(shown.name);
});
attempt(openCourse);
