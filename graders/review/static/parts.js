// Pieces that several views show.

import { address, marker, picture, settings } from "./api.js";
import { dialog, h, markup, moment, points } from "./dom.js";

export const badge = (status) =>
  h(`span.status.${status}`, h("b", { "aria-hidden": "true" }, settings.labels[status][0]), " ", settings.labels[status][1]);

export const meter = (done, all) => h("progress", { max: all || 1, value: done, "aria-label": `${done} of ${all} marked` });

export const plot = (id, which, alt) => h("img.plot", { loading: "lazy", alt, src: picture(id, which) });

export const section = (title, ...content) => h("section", h("h3", title), content);

/** The task and the key. */
export function brief(question) {
  const someAnswer = question.groups[0][0].id;
  const key = question.solution_html && markup(".prose.model", question.solution_html);
  const folded = (title, content) => content && h("details", h("summary", title), content);
  return h(
    "aside.brief",
    h("h1", question.title || question.item),
    section("Task", markup(".prose", question.task_html)),
    question.plot && section("Reference", plot(someAnswer, "reference", "The reference plot")),
    !question.plot && question.expected && section("Expected", h("pre", question.expected)),
    question.written ? key && section("Model answer", key) : folded("Solution", key),
    folded("Explanation", question.explanation_html && markup(".prose", question.explanation_html)),
  );
}

export function verdict(automatic, outOf) {
  return h(
    `.verdict.${automatic.status}`,
    h("p", badge(automatic.status), " ", automatic.score !== null && h("span.score", `${points(automatic.score)} / ${points(outOf)}`)),
    automatic.diagnosis && h("p", h("strong", automatic.diagnosis)),
    automatic.message_html && markup("p", automatic.message_html),
  );
}

/** The student's own numbers and plots from the rest of the exercise. */
export function related(answer) {
  const entry = (other) =>
    h(
      ".related",
      h("p", h("code", other.item), " ", badge(other.status), other.diagnosis && h("span.quiet", ` · ${other.diagnosis}`)),
      other.plots.length
        ? other.plots.map((png) => h("img.plot", { src: `data:image/png;base64,${png}`, alt: `Their plot for ${other.item}` }))
        : other.values && h("pre", other.values),
    );
  return answer.related.length > 0 && section("Their own results", answer.related.map(entry));
}

export function history(answer) {
  const verbs = { mark: "marked", rubric: "changed the rubric", undo: "undid a change" };
  const entry = (change) =>
    h(
      "li",
      `${moment(change.at)} · `,
      h("b", change.who),
      ` ${verbs[change.action]}: ${change.score === null ? "no mark" : points(change.score)}`,
      change.earlier_answer && " (on an earlier answer)",
      change.comment && h("q", change.comment),
    );
  return (
    answer.history.length > 0 &&
    h("details.history", h("summary", `History (${answer.history.length})`), h("ul", answer.history.map(entry)))
  );
}

export const markedBy = (answer) => (answer.who ? `${answer.who}, ${moment(answer.at)}` : "someone in formgrader or another tool");

export const previewFeedback = (question, answer) =>
  dialog(`The student's feedback as saved${marker.showNames ? "" : ", without their name"}`, "preview", () =>
    h("iframe", { sandbox: "", title: "Feedback", src: `${address(`feedback/${answer.id}`)}#item-${question.item}` }),
  );
