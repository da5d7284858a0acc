// Makes each input with `data-complete` a combobox of categories. Choosing one goes to `data-go` plus its id,
// or, where the input has no such address, raises the event "chosen".

const PAUSE_MS = 80;

function complete(input) {
  if (input.hasAttribute("role")) return;
  const list = Object.assign(document.createElement("ul"), { id: `${input.id}-options`, hidden: true });
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Categories");
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);

  const mustChoose = "chooseFirst" in input.dataset;
  let found = [];
  let active = -1;
  let latest = Promise.resolve();

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function option(category, index) {
    const item = Object.assign(document.createElement("li"), { id: `${list.id}-${index}` });
    const other = category.matched_name === category.label ? category.notation : category.matched_name;
    const remark = Object.assign(document.createElement("small"), { textContent: other || "category" });
    item.setAttribute("role", "option");
    item.append(category.label, " ", remark);
    item.addEventListener("mousedown", (event) => {
      event.preventDefault();
      choose(category);
    });
    return item;
  }

  function show(categories) {
    found = categories;
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
    activate(found.length && mustChoose ? 0 : -1);
  }

  function choose(category) {
    show([]);
    if (input.dataset.go) location.assign(input.dataset.go + encodeURIComponent(category.id));
    else input.dispatchEvent(new CustomEvent("chosen", { detail: category, bubbles: true }));
  }

  async function ask(text) {
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    const isCurrent = () => input.value === text && document.activeElement === input;
    if (!isCurrent()) return;
    const address = `${input.dataset.complete}&q=${encodeURIComponent(text)}`;
    const response = text.trim() && (await fetch(address).catch(() => null));
    const categories = response?.ok ? await response.json() : [];
    if (isCurrent()) show(categories);
  }

  input.addEventListener("input", () => {
    activate(-1);
    latest = ask(input.value);
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && found.length) {
      event.preventDefault();
      activate((Math.max(active, step < 0 ? 0 : -1) + step + found.length) % found.length);
    } else if (event.key === "Enter" && (active >= 0 || mustChoose)) {
      event.preventDefault();
      if (active < 0) await latest; // Enter was quicker than the answer
      if (active >= 0) choose(found[active]);
      else input.form.requestSubmit();
    } else if (event.key === "Escape" && found.length) {
      event.preventDefault();
      show([]);
    }
  });
  show([]);
}

document.querySelectorAll("[data-complete]").forEach(complete);
// The review screen brings a new input with each record.
document.addEventListener("focusin", ({ target }) => target.dataset?.complete && complete(target));
