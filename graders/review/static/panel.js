// The rubric, the score and the comment: the mark that is being made up.

import { button, fill, h, markup, points, typedNumber } from "./dom.js";
import { Refused } from "./api.js";

const COMMENTS_SHOWN = 6;

export class Panel {
  constructor(question, buttons) {
    this.question = question;
    this.ticks = null;
    this.lines = h(".lines");
    this.score = h("input", { id: "score", inputMode: "decimal", autocomplete: "off", placeholder: "–", oninput: () => this.typed() });
    this.outOf = h("span");
    this.comment = h("textarea", {
      id: "comment",
      rows: 3,
      placeholder: question.written ? "The student will read this" : "Why the mark changes. The student will read this",
      oninput: () => this.suggest(),
      onkeydown: (event) => this.stepThroughComments(event),
    });
    this.bank = h(".bank");
    this.element = h(
      "aside.panel",
      h("header", h("h3", question.written ? "Rubric" : "Override"), buttons.editRubric),
      this.lines,
      h(".row", button("Full marks", "A", () => this.all()), button("No marks", "0", () => this.none())),
      h(".row.total", h("label", { htmlFor: "score" }, "Score ", h("kbd", "S")), this.score, this.outOf),
      h("label", { htmlFor: "comment" }, question.written ? "Comment " : "Reason ", h("kbd", "C")),
      this.comment,
      this.bank,
      buttons.footer,
    );
    this.drawRubric();
  }

  get rubric() {
    return this.question.rubric;
  }

  get draft() {
    return { ticks: this.ticks && [...this.ticks].sort(), typed: this.ticks ? "" : this.score.value.trim(), comment: this.comment.value.trim() };
  }

  set draft({ ticks, typed, comment }) {
    this.score.value = typed;
    this.comment.value = comment;
    this.tick(ticks && new Set(ticks));
    this.suggest();
  }

  static draftOf({ ticks, score, comment }) {
    return { ticks, typed: ticks || score === null ? "" : String(score), comment: comment.trim() };
  }

  /** What to save. Enter alone never gives 0. */
  decision() {
    const { ticks, typed, comment } = this.draft;
    if (ticks) return { ticks, comment };
    const score = typed ? typedNumber(typed) : null;
    if (Number.isNaN(score)) throw new Refused("The score must be a number, such as 1.5.");
    return { score, comment };
  }

  drawRubric() {
    const line = ({ id, points: worth, text_html }, index) =>
      h(
        "label.line",
        h("input", { type: "checkbox", value: id, onchange: () => this.toggle(index) }),
        h("kbd", index < 9 ? String(index + 1) : "·"),
        markup("span", text_html),
        h("b.score", `${worth < 0 ? "−" : "+"}${points(Math.abs(worth))}`),
      );
    fill(this.lines, this.rubric.lines.map(line));
    if (this.question.written && !this.rubric.lines.length) fill(this.lines, h("p.quiet", "No rubric yet. Add lines, or type a score."));
    this.outOf.textContent = `/ ${points(this.rubric.out_of)}`;
    this.tick(this.ticks);
  }

  toggle(index) {
    const line = this.rubric.lines[index];
    if (!line) return;
    const ticks = new Set(this.ticks);
    if (!ticks.delete(line.id)) ticks.add(line.id);
    this.tick(ticks);
  }

  all() {
    const earning = this.rubric.lines.filter((line) => line.points > 0);
    const enough = earning.reduce((total, line) => total + line.points, 0) >= this.rubric.out_of - 1e-3;
    if (earning.length && enough) this.tick(new Set(earning.map((line) => line.id)));
    else this.give(this.rubric.out_of);
  }

  none() {
    if (this.rubric.lines.length) this.tick(new Set());
    else this.give(0);
  }

  give(score) {
    this.score.value = String(score);
    this.typed();
  }

  typed() {
    this.tick(null);
  }

  tick(ticks) {
    this.ticks = ticks;
    for (const box of this.lines.querySelectorAll("input")) box.checked = Boolean(ticks?.has(box.value));
    if (!ticks) return;
    const earned = this.rubric.lines.reduce((total, line) => total + (ticks.has(line.id) ? line.points : 0), 0);
    this.score.value = points(Math.min(this.rubric.out_of, Math.max(0, earned)));
  }

  remember(comment) {
    if (comment) this.question.comments = [comment, ...this.question.comments.filter((other) => other !== comment)];
  }

  /** Offers comments already given on this question that hold the words typed so far. */
  suggest() {
    const typed = this.comment.value.trim();
    const words = typed.toLowerCase().split(/\s+/);
    const fits = (comment) => comment !== typed && words.every((word) => comment.toLowerCase().includes(word));
    this.offered = this.question.comments.filter(fits).slice(0, COMMENTS_SHOWN);
    this.chosen = -1;
    this.beforeChoosing = this.comment.value;
    fill(
      this.bank,
      this.offered.length > 0 && h("small.quiet", "Used before ", h("kbd", "C"), " ", h("kbd", "↓")),
      this.offered.map((comment, index) => h("button.plain", { type: "button", title: comment, onclick: () => this.choose(index) }, comment)),
    );
  }

  choose(index) {
    this.chosen = index;
    this.comment.value = this.offered[index] ?? this.beforeChoosing;
    this.bank.querySelectorAll("button").forEach((offer, place) => offer.classList.toggle("chosen", place === index));
  }

  stepThroughComments(event) {
    const index = this.chosen + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN);
    if (!(index >= -1 && index < this.offered.length)) return;
    event.preventDefault();
    this.choose(index);
  }
}
