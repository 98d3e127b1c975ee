// Progress on every assignment and item, and the queue of what the judge could not decide.

import { link, request } from "./api.js";
import { count, h, markup, points } from "./dom.js";
import { meter } from "./parts.js";

const sum = (questions, field) => questions.reduce((total, question) => total + question[field], 0);
const opened = new Map();

/** Prose first: what the judge could not decide has its own queue. */
export const firstWaiting = (questions) =>
  questions.find((question) => question.waiting > question.undecided) ?? questions.find((question) => question.waiting);

export async function overview() {
  const { course, questions, undecided } = await request("overview");
  const start = firstWaiting(questions);
  const assignments = [...new Set(questions.map((question) => question.assignment))];
  const waiting = sum(questions, "waiting");
  const headline = waiting ? `${count(waiting, "answer")} to mark` : "Everything is marked";
  return {
    trail: [],
    keys: start ? { Enter: () => (location.hash = link(start, "next")) } : {},
    element: h(
      ".overview",
      h(
        "header",
        h("", h("p.quiet", course), h("h1", questions.length ? headline : "Nothing has been graded yet")),
        start && h("a.button.primary", { href: link(start, "next") }, "Start marking ", h("kbd", "Enter")),
      ),
      h(
        ".columns",
        h("", assignments.map((name) => assignment(name, questions.filter((one) => one.assignment === name), start))),
        queue(undecided, sum(questions, "undecided")),
      ),
    ),
  };
}

function assignment(name, questions, start) {
  const [all, waiting] = [sum(questions, "answers"), sum(questions, "waiting")];
  const written = questions.filter((question) => question.written);
  const automatic = questions.filter((question) => !question.written);
  const forPeople = sum(written, "answers") + sum(automatic, "waiting") + sum(automatic, "by_hand");
  const open = opened.get(name) ?? (start?.assignment === name || sum(questions, "outdated") > 0);
  const several = new Set(questions.map((question) => question.notebook)).size > 1;
  return h(
    "details.card.assignment",
    { open, ontoggle: (event) => opened.set(name, event.target.open) },
    h(
      "summary",
      h("h2", name),
      h("span.quiet", count(Math.round(all / questions.length), "student")),
      forPeople > 0 && meter(forPeople - waiting, forPeople),
      h("span.left", waiting ? `${waiting.toLocaleString()} to mark` : "✓ Done"),
    ),
    table("Written answers", written, several),
    table("Automatic marks", automatic, several),
  );
}

function table(title, questions, several) {
  const row = (question) =>
    h(
      "tr",
      h(
        "td",
        h("a", { href: link(question) }, question.title || question.item),
        " ",
        h("small.quiet", several ? `${question.notebook} ` : "", question.title && question.item),
        question.outdated > 0 &&
          h("p.warning", `The points changed after ${count(question.outdated, "mark")}. Open the item to renew them.`),
      ),
      // Blank answers are scored first, so an early mean would mislead.
      h("td.number", `${points(question.waiting > question.undecided ? null : question.mean)} / ${points(question.out_of)}`),
      h("td", question.written ? meter(question.answers - question.waiting, question.answers) : question.by_hand > 0 && h("small.quiet", `${question.by_hand} overridden`)),
      h("td.number", question.waiting ? h("b", question.waiting.toLocaleString()) : h("span.quiet", "✓")),
    );
  return (
    questions.length > 0 &&
    h("table", h("thead", h("tr", h("th", title), h("th.number", "Mean"), h("th"), h("th.number", "To mark"))), h("tbody", questions.map(row)))
  );
}

function queue(causes, all) {
  const listed = causes.reduce((total, cause) => total + cause.answers.length, 0);
  const entry = (cause) =>
    h(
      "details.cause",
      { open: cause.answers.length <= 3 },
      h("summary", h("b", `${cause.assignment} · ${count(cause.answers.length, "item")}`), markup("p", cause.message_html)),
      h("ul", cause.answers.map((answer) => h("li", h("a", { href: link(answer, answer.id) }, answer.item), " ", h("small.quiet", answer.label)))),
    );
  return h(
    "section.card.queue",
    h("h2", `Needs a person (${all.toLocaleString()})`),
    h("p.quiet", all ? "The judge could not decide these. They have no score until you give one." : "The judge decided every automatic item."),
    causes.map(entry),
    listed < all && h("p.quiet", `These are the first ${listed.toLocaleString()}.`),
  );
}
