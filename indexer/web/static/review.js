// The review screen by keyboard. It works without this, by its forms.
// A decision shows at once and is saved in the background, in order; the next record is fetched beforehand.

const sheet = () => document.getElementById("sheet");
const rows = () => [...sheet().querySelectorAll("[data-category]")];
const say = (text) => (document.getElementById("said").textContent = text);

const steps = []; // for each decision made here, what takes it back
let saving = Promise.resolve();
let unsaved = 0;
let upcoming = null;
let turning = false;
let selected = 0;

async function request(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { "X-In-Background": "1" } });
  if (response.redirected) throw new Error("You are no longer logged in. Reload the page.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

async function fetchSheet(address) {
  const page = await (await request(address)).text();
  return new DOMParser().parseFromString(page, "text/html").getElementById("sheet");
}

function complain(text, address) {
  const trouble = document.getElementById("trouble");
  const link = Object.assign(document.createElement("a"), { href: address, textContent: "Open that record" });
  const dismiss = Object.assign(document.createElement("button"), { className: "small", textContent: "Dismiss" });
  dismiss.addEventListener("click", () => (trouble.hidden = true));
  trouble.replaceChildren(text, " ", address ? link : "", " ", dismiss);
  trouble.hidden = false;
}

function prefetch() {
  const { next } = sheet().dataset;
  upcoming = next && saving.then(() => fetchSheet(next)).catch(() => null);
}

function select(index, focus = true) {
  const all = rows();
  selected = Math.max(0, Math.min(index, all.length - 1));
  all.forEach((row, at) => row.classList.toggle("selected", at === selected));
  if (focus) all[selected]?.focus();
}

// Replace the sheet. Keys do nothing meanwhile, so none meant for one record lands on another.
async function turnTo(coming, category) {
  turning = true;
  try {
    const fresh = await coming;
    sheet().replaceWith(fresh);
    history.replaceState(null, "", fresh.dataset.address);
    const row = rows().findIndex((each) => decodeURIComponent(each.dataset.category) === category);
    fresh.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
    select(row, row >= 0);
    prefetch();
  } catch (error) {
    complain(error.message);
  } finally {
    turning = false;
  }
}

const reopen = (address, category) => turnTo(saving.then(() => fetchSheet(address)), category);

async function nextSheet() {
  return (await upcoming) ?? fetchSheet(sheet().dataset.next);
}

// `place` is a sheet's data, and `categories` are percent-encoded. Resolves to whether it was saved.
function save(place, action, categories = []) {
  const body = new URLSearchParams({ csrf: place.csrf, record: place.record, action });
  categories.forEach((category) => body.append("category", category));
  unsaved += 1;
  saving = saving
    .then(() => request(place.action, { method: "POST", body, keepalive: true }))
    .then(() => true)
    .catch((error) => {
      complain(`Not saved (${action}): ${error.message}`, place.address);
      return false;
    })
    .finally(() => (unsaved -= 1));
  return saving;
}

// `inverse` is the action that takes this one back.
function decide(action, categories, inverse = "undo") {
  const place = { ...sheet().dataset };
  const saved = save(place, action, categories);
  steps.push({ place, categories, inverse, saved });
  return saved;
}

async function undo() {
  const step = steps.pop() ?? { place: { ...sheet().dataset }, categories: [], inverse: "undo", saved: true };
  if (!step.place.record) return;
  turning = true;
  if (await step.saved) save(step.place, step.inverse, step.categories);
  await reopen(step.place.address, decodeURIComponent(step.categories[0] ?? ""));
  say("Undone");
}

function mark(row, verdict) {
  row.dataset.verdict = verdict;
  row.querySelector(".accept").setAttribute("aria-pressed", verdict === "accepted");
  row.querySelector(".reject").setAttribute("aria-pressed", verdict === "rejected");
}

// The same verdict a second time takes it back.
async function judge(chosen, action) {
  if (!chosen.length) return;
  const before = chosen.map((row) => row.dataset.verdict);
  const isRepeat = before.every((verdict) => verdict === `${action}ed`);
  chosen.forEach((row) => mark(row, isRepeat ? "" : `${action}ed`));
  say(`${chosen.map((row) => row.dataset.label).join(", ")}: ${isRepeat ? "taken back" : `${action}ed`}`);
  const categories = chosen.map((row) => row.dataset.category);
  const saved = await (isRepeat ? decide("withdraw", categories, action) : decide(action, categories));
  if (!saved) chosen.forEach((row, at) => mark(row, before[at]));
}

async function block(row) {
  const toggle = () => {
    const isBlocked = row.toggleAttribute("data-blocked");
    row.querySelector(".block").setAttribute("aria-pressed", isBlocked);
    return isBlocked;
  };
  const [action, inverse] = toggle() ? ["block", "unblock"] : ["unblock", "block"];
  say(`${row.dataset.label}: ${action}ed for all records`);
  const saved = decide(action, [row.dataset.category], inverse);
  prefetch();
  if (!(await saved)) toggle();
}

function judgeSelected(action) {
  judge(rows().slice(selected, selected + 1), action);
  select(selected + 1);
}

const KEYS = {
  j: () => select(selected + 1),
  k: () => select(selected - 1),
  a: () => judgeSelected("accept"),
  r: () => judgeSelected("reject"),
  A: () => judge(rows().filter((row) => "assigned" in row.dataset && !row.dataset.verdict && !("blocked" in row.dataset)), "accept"),
  b: () => rows()[selected] && block(rows()[selected]),
  u: undo,
  "/": () => document.getElementById("find")?.focus(),
};
for (let digit = 1; digit <= 9; digit++) KEYS[digit] = () => judge(rows().slice(digit - 1, digit), "accept");

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (event.target.matches("input, select, textarea")) {
    if (event.key === "Escape") select(selected);
    return;
  }
  const button = [...sheet().querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  const act = KEYS[event.key] ?? (button && (() => button.click()));
  if (!act) return;
  event.preventDefault();
  if (!turning && (!event.repeat || "jk".includes(event.key))) act();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("#sheet a[data-key]");
  const row = event.target.closest("[data-category]");
  if (row) select(rows().indexOf(row), false);
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (turning) return;
  if (link.dataset.key === "s") turnTo(nextSheet());
  else reopen(link.href);
});

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  const row = event.target.closest("[data-category]");
  if (!row && !["finish", "undo"].includes(button?.value)) return;
  event.preventDefault();
  if (turning) return;
  if (button.matches(".block")) block(row);
  else if (row) judge([row], button.matches(".accept") ? "accept" : "reject");
  else if (button.value === "undo") undo();
  else {
    decide("finish", []);
    turnTo(nextSheet());
  }
});

document.addEventListener("chosen", ({ detail: category }) => {
  decide("accept", [encodeURIComponent(category.id)]);
  say(`${category.label}: accepted`);
  reopen(sheet().dataset.address, category.id);
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

document.body.classList.add("has-keys");
history.replaceState(null, "", sheet().dataset.address);
select(0, false);
prefetch();
