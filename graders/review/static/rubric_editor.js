// Edits a rubric. Nothing is rescored until the marker has seen how many answers that affects.

import { ask, Refused } from "./api.js";
import { button, count, dialog, fill, h, moment, points, typedNumber } from "./dom.js";

/** Resolves to the rescored answers, or to undefined if nothing was saved. */
export async function editRubric(question) {
  let rubric = await ask(question, "rubric");
  return dialog("Edit the rubric", "editor", (close) => {
    const rows = h(".rows");
    const notice = h("p.notice", { role: "status" });
    const submit = h("button.primary");
    let agreed = null;

    const lines = () =>
      [...rows.children].map((row) => {
        const [text, worth] = row.querySelectorAll("input");
        return { id: row.dataset.id, text: text.value, points: typedNumber(worth.value) };
      });

    function edited() {
      agreed = null;
      const total = lines().reduce((sum, line) => sum + Math.max(0, line.points || 0), 0);
      const uneven = Math.abs(total - rubric.out_of) > 1e-3;
      notice.className = uneven ? "notice warning" : "notice quiet";
      notice.textContent = `The lines add up to ${points(total)}${uneven ? `, but the item is worth ${points(rubric.out_of)}` : ""}. Scores stay between 0 and ${points(rubric.out_of)}; a line below 0 is a deduction.`;
      submit.textContent = "Check what changes";
    }

    function addRow({ id, text, points: worth }) {
      const wording = h("input", { value: text, required: true, "aria-label": "Wording" });
      const remove = () => {
        row.remove();
        edited();
      };
      const row = h(
        ".row",
        { "data-id": id },
        wording,
        h("input.worth", { value: String(Number(worth.toFixed(4))), required: true, inputMode: "decimal", "aria-label": "Points" }),
        button("Remove", "", remove, "plain"),
      );
      rows.append(row);
      edited();
      return wording;
    }

    function reset() {
      fill(rows);
      rubric.lines.forEach(addRow);
      edited();
    }

    async function proceed() {
      const body = { lines: lines(), rubric: rubric.version };
      if (agreed) return close((await ask(question, "rescore", { ...body, agreed })).answers);
      const impact = await ask(question, "impact", body);
      if (JSON.stringify(lines()) !== JSON.stringify(body.lines)) return;
      agreed = impact;
      const { holders, up, down } = impact;
      notice.className = "notice impact";
      notice.textContent = holders
        ? `This affects ${count(holders, "marked answer")}. Scores: ${up} up, ${down} down, ${holders - up - down} the same.`
        : "This affects no marked answer.";
      submit.textContent = holders ? `Save and rescore ${count(holders, "answer")}` : "Save the rubric";
    }

    async function onsubmit(event) {
      event.preventDefault();
      if (submit.ariaDisabled) return;
      submit.ariaDisabled = "true";
      try {
        await proceed();
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        let { message } = error;
        if (error.reply.cause === "rubric") {
          rubric = await ask(question, "rubric");
          reset();
          message += " This is the new one: make your change again.";
        }
        edited();
        Object.assign(notice, { className: "notice warning", textContent: message });
      } finally {
        submit.ariaDisabled = null;
      }
    }

    reset();
    const add = button("Add a line", "", () => addRow({ id: "", text: "", points: 0.5 }).focus());
    (rows.querySelector("input") ?? add).autofocus = true;
    return h(
      "form",
      { onsubmit, oninput: edited },
      rubric.who && h("p.quiet", `Last changed by ${rubric.who}, ${moment(rubric.at)}.`),
      rows,
      add,
      notice,
      h("footer", submit),
    );
  });
}
