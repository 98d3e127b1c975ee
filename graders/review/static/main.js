// Chooses the view from the address, and hands it the keyboard.

import { act, actNext } from "./actions.js";
import { ask, marker, settings } from "./api.js";
import { browse } from "./browse.js";
import { dialog, fill, h } from "./dom.js";
import { Marking } from "./marking.js";
import { overview } from "./overview.js";

const KEYS = [
  ["1 … 9", "Tick or untick a rubric line"],
  ["A", "Full marks"],
  ["0", "No marks"],
  ["Enter", "Save, and show the next answer"],
  ["C", "Write a comment. ↓ takes an earlier one; Shift+Enter starts a new line"],
  ["S", "Type a score in place of the rubric's"],
  ["Esc", "Leave a field or a dialog"],
  ["Space, ↓, ↑", "Scroll a long answer or a group"],
  ["J or →", "Skip"],
  ["K or ←", "Back"],
  ["U", "Undo your last change to this question"],
  ["G", "Read near-identical answers, and mark them at once"],
  ["R", "Edit the rubric"],
  ["P", "Preview the student's feedback"],
  ["N", "Show or hide names"],
  ["O", "Overview"],
];
const byId = (id) => document.getElementById(id);
let view = {};

async function route() {
  const [assignment, notebook, item, answer] = location.hash.slice(2).split("/").map(decodeURIComponent);
  await view.leave?.();
  view = {};
  fill(byId("view"), h("p.loading", "Loading…"));
  try {
    if (item) {
      const question = await ask({ assignment, notebook, item }, "question");
      view = question.written || answer ? await new Marking(question).start(answer === "next" ? "" : answer) : browse(question);
    } else {
      view = await overview();
    }
  } finally {
    const trail = [["Marking", "#/"], ...(view.trail ?? []).map(([name, href]) => [`${assignment} / ${name}`, href])];
    fill(byId("trail"), trail.map(([name, href]) => h("a", { href }, name)));
    fill(byId("view"), view.element ?? h("p.loading", "This could not be shown. ", h("a", { href: "#/" }, "Overview")));
    view.focus?.();
    document.title = item ? `${item} · Marking` : "Marking";
  }
}

async function askName() {
  const name = await dialog("Who is marking?", "name", (close) => {
    const input = h("input", { value: marker.name, required: true, pattern: ".*\\S.*", maxLength: 80, autofocus: true, "aria-label": "Your name" });
    const onsubmit = (event) => {
      event.preventDefault();
      close(input.value.trim());
    };
    return h("form", { onsubmit }, h("p.quiet", "Your name is recorded with each mark. Students do not see it."), h(".row", input, h("button.primary", "Continue")));
  });
  marker.name = name ?? marker.name;
  localStorage.setItem("workbook-marker", marker.name);
  byId("marker").textContent = marker.name;
}

const everywhere = {
  o: () => (location.hash = "#/"),
  n: () => {
    marker.showNames = !marker.showNames;
    byId("names").ariaPressed = String(marker.showNames);
    return view.refresh ? view.refresh() : route();
  },
  "?": () => dialog("Keys", "keys", () => h("dl", KEYS.map(([key, does]) => [h("dt", h("kbd", key)), h("dd", does)]))),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog")) return;
  const { target } = event;
  const typing = target.matches("textarea, select, input:not([type=checkbox])");
  if (typing && event.key === "Escape") return target.blur();
  if (typing && (event.key !== "Enter" || event.shiftKey)) return;
  if (event.key === "Enter" && target.matches("a, button, summary, select")) return;
  // By position too: on a French keyboard the digits need Shift.
  const key = /^Digit\d$/.test(event.code) && !event.shiftKey ? event.code.at(-1) : event.key;
  const name = key.length === 1 ? key.toLowerCase() : key;
  const action = view.keys?.[name] ?? everywhere[name];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) act(action);
}

// The token has become a cookie. Out of the address, it stays out of bookmarks and screenshots.
history.replaceState(null, "", location.pathname + location.hash);

addEventListener("keydown", onKey);
addEventListener("hashchange", () => actNext(route));
addEventListener("pagehide", () => view.leave?.());
addEventListener("beforeunload", (event) => view.unsaved && event.preventDefault());
// After a click, Enter must still save, and not press the same button again.
addEventListener("click", (event) => event.detail && !event.target.closest("dialog") && event.target.closest("a, button, summary")?.blur());
byId("names").onclick = () => act(everywhere.n);
byId("help").onclick = () => act(everywhere["?"]);
Object.assign(byId("marker"), { textContent: marker.name, disabled: Boolean(settings.user), onclick: () => act(askName) });

act(async () => {
  while (!marker.name) await askName();
  await route();
});
