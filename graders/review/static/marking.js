// Marks one question, an answer at a time.

import { act } from "./actions.js";
import { ask, link, marker, Refused, request } from "./api.js";
import { settleConflict } from "./conflict.js";
import { button, count, fill, h, points, toast, typedNumber } from "./dom.js";
import { firstWaiting } from "./overview.js";
import { Panel } from "./panel.js";
import { brief, meter, previewFeedback } from "./parts.js";
import { FILTERS, Queue, TO_MARK } from "./queue.js";
import { editRubric } from "./rubric_editor.js";
import { sheet } from "./sheet.js";

const CANDIDATES = 200;
const RENEW_LEASE_MS = 60_000;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// Marks that were begun and not saved, by answer. They outlast a skip or a change of view.
const drafts = new Map();

export class Marking {
  constructor(question) {
    this.question = question;
    this.queue = new Queue(question.groups);
    this.answer = null;
    this.members = [];
    this.visited = [];
    this.held = {};
    this.trail = [[question.item, link(question)]];
    this.keys = {
      ...Object.fromEntries([..."123456789"].map((key, index) => [key, () => this.panel.toggle(index)])),
      0: () => this.panel.none(),
      a: () => this.panel.all(),
      s: () => this.panel.score.select(),
      c: () => this.panel.comment.focus(),
      Enter: () => (this.answer ? this.saveAndMoveOn() : this.nextQuestion()),
      j: () => this.moveOn(),
      ArrowRight: () => this.moveOn(),
      k: () => this.back(),
      ArrowLeft: () => this.back(),
      u: () => this.undo(),
      g: () => this.toggleGroup(),
      r: () => question.written && this.changeRubric(),
      p: () => this.answer && previewFeedback(question, this.answer),
    };
    const key = (label, name, style) => button(label, name, () => act(this.keys[name] ?? this.keys[name.toLowerCase()]), style);
    this.saveButton = key("", "Enter", "primary.wide");
    this.panel = new Panel(question, {
      editRubric: question.written && key("Edit", "R", "plain"),
      footer: h("footer", this.saveButton, h(".row", key("Undo", "U"), key("Feedback", "P"))),
    });
    const choice = (label, change) =>
      h("select", {
        "aria-label": label,
        onchange: ({ target }) => {
          target.blur();
          act(() => change(target.value));
        },
      });
    this.filters = choice("Which answers", (filter) => this.chooseFilter(filter));
    this.students = choice("Go to a student", (id) => this.open(id));
    this.progress = h(".progress");
    this.sheet = h(".sheet", { tabIndex: -1 });
    const tools = h(".tools", this.progress, this.students, this.filters, key("Back", "K"), key("Skip", "J"));
    this.element = h(".marking", brief(question), h(".middle", tools, this.sheet), this.panel.element);
  }

  async start(id) {
    this.listStudents();
    if (id && !FILTERS[TO_MARK](this.queue.byId.get(id) ?? { score: null })) this.queue.filter = "All";
    await (id ? this.open(id) : this.moveOn());
    this.timer = setInterval(() => document.hidden || this.hold(this.inHand().map((one) => one.id)), RENEW_LEASE_MS);
    return this;
  }

  leave() {
    clearInterval(this.timer);
    this.keepDraft();
    return this.hold([]);
  }

  get unsaved() {
    return Boolean(this.answer) && !same(this.panel.draft, Panel.draftOf(this.answer.decision));
  }

  inHand() {
    return this.answer ? [this.answer, ...this.members.filter((member) => member.included)] : [];
  }

  hold(ids) {
    // A lease that cannot be renewed or returned just runs out.
    return ask(this.question, "hold", { ids }).catch(() => {});
  }

  keepDraft() {
    if (this.unsaved) drafts.set(this.answer.id + this.answer.digest, { ...this.panel.draft, version: this.answer.version });
    else if (this.answer) drafts.delete(this.answer.id + this.answer.digest);
  }

  async open(id, { backwards = false } = {}) {
    this.show(await ask(this.question, "open", { id }), backwards);
  }

  async moveOn({ recount = true } = {}) {
    const ids = this.queue.after(this.answer?.id);
    if (this.queue.filter !== TO_MARK) return ids.length ? this.open(ids[0]) : this.show({ answer: null });
    for (let from = 0; from < ids.length; from += CANDIDATES) {
      if (this.take(await ask(this.question, "next", { ids: ids.slice(from, from + CANDIDATES) }))) return;
    }
    if (recount) {
      // Grading, or someone's undo, may have added answers since the list was read.
      await this.reload();
      return this.moveOn({ recount: false });
    }
    if (this.answer?.score !== null) return this.show({ answer: null, ...(await ask(this.question, "hold", { ids: [] })) });
    await this.open(this.answer.id);
    toast("This is the only answer that is free to mark.");
  }

  /** Shows the answer that the server handed out, if it had one. */
  take(next) {
    next?.done.forEach((id) => this.queue.doneElsewhere.add(id));
    if (next?.answer) this.show(next);
    return Boolean(next?.answer);
  }

  async back() {
    const browsing = this.queue.filter !== TO_MARK;
    const id = browsing ? this.queue.after(this.answer?.id).at(-1) : this.visited.pop();
    if (id) await this.open(id, { backwards: true });
    else toast("There is no earlier answer.");
  }

  async chooseFilter(filter) {
    await this.reload();
    this.keepDraft();
    this.answer = null;
    this.queue.filter = filter;
    await this.moveOn({ recount: false });
  }

  async reload() {
    const { groups, rubric, comments } = await ask(this.question, "question");
    Object.assign(this.question, { groups, rubric, comments });
    this.queue.load(groups);
    this.panel.drawRubric();
    this.listStudents();
  }

  async refresh() {
    await this.reload();
    await (this.answer ? this.open(this.answer.id) : this.moveOn({ recount: false }));
  }

  async nextQuestion() {
    const { questions } = await request("overview");
    const place = questions.findIndex((other) => link(other) === link(this.question));
    const next = firstWaiting([...questions.slice(place + 1), ...questions.slice(0, place)]);
    location.hash = next ? link(next, "next") : "#/";
  }

  async saveAndMoveOn() {
    const decision = this.panel.decision();
    const scored = decision.ticks || decision.score !== null;
    if (!scored && (this.answer.score === null || this.answer.by_hand || this.members.length)) {
      throw new Refused("Give a score first: A for full marks, 0 for none, or J to skip.");
    }
    if (scored && this.unsaved && !this.question.written && !decision.comment) {
      this.panel.comment.focus();
      throw new Refused("Give a reason for the override.");
    }
    if (!this.unsaved && !this.answer.outdated && !this.members.length) return this.moveOn();
    const ids = this.queue.filter === TO_MARK ? this.queue.after(this.answer.id).slice(0, CANDIDATES) : [];
    const outcome = await this.save({ ...decision, ids }, this.inHand());
    if (outcome && !this.take(outcome.next)) await this.moveOn();
  }

  /** False if the marker went back to these answers. With `decision.ids`, the result may hold the next one. */
  async save(decision, targets) {
    const answers = targets.map(({ id, digest, version }) => ({ id, digest, version }));
    try {
      const { answers: saved, next } = await ask(this.question, "save", { ...decision, answers, rubric: this.question.rubric.version });
      this.accept(saved);
      this.members = [];
      this.panel.remember(decision.comment);
      const whom = saved.length > 1 ? count(saved.length, "answer") : saved[0].label;
      const what = saved[0].score === null ? "no mark" : `${points(saved[0].score)} / ${points(this.question.rubric.out_of)}`;
      toast(`Saved ${what} for ${whom}. U undoes it.`);
      return { next };
    } catch (error) {
      const { cause, answers: theirs } = error.reply ?? {};
      if (cause === "mark") return this.settle(decision, targets, theirs);
      if (cause) await this.refresh();
      throw cause ? new Refused(`${error.message} Nothing was saved: look again, then save.`) : error;
    }
  }

  async settle(decision, targets, theirs) {
    const mine = { ...decision, score: decision.ticks ? typedNumber(this.panel.score.value) : decision.score };
    const choice = await settleConflict(this.question.rubric, theirs, mine);
    if (!choice) return false;
    const others = targets.filter((target) => !theirs.some((one) => one.id === target.id));
    if (choice === "mine") return this.save(decision, [...others, ...theirs]);
    const outcome = others.length ? await this.save(decision, others) : {};
    if (outcome) this.accept(theirs);
    return outcome;
  }

  /** Take in what now stands in the gradebook. */
  accept(answers) {
    for (const answer of answers) {
      this.queue.update(answer);
      drafts.delete(answer.id + answer.digest);
      if (answer.id !== this.answer?.id) continue;
      Object.assign(this.answer, answer);
      this.panel.draft = Panel.draftOf(answer.decision);
    }
  }

  async removeMark() {
    if (await this.save({ score: null, comment: "" }, [this.answer])) await this.open(this.answer.id);
  }

  async undo() {
    const { answers, action } = await ask(this.question, "undo");
    this.accept(answers);
    await (action === "rubric" ? this.refresh() : this.open(answers[0].id));
    toast(action === "rubric" ? "Your change to the rubric is undone." : `Undone for ${count(answers.length, "answer")}.`);
  }

  async changeRubric() {
    const rescored = await editRubric(this.question);
    if (!rescored) return;
    await this.refresh();
    toast(`Rubric saved, and ${count(rescored.length, "answer")} rescored. U undoes it.`);
  }

  async toggleGroup() {
    if (!this.answer || !this.question.written) return;
    if (this.members.length) {
      this.members = [];
      await this.hold([this.answer.id]);
    } else {
      const ids = this.queue.alike(this.answer.id).slice(0, CANDIDATES);
      const { members, done } = await ask(this.question, "group", { id: this.answer.id, ids });
      done.forEach((id) => this.queue.doneElsewhere.add(id));
      this.members = members;
      for (const member of members) {
        member.included = true;
        member.include = (included) => {
          member.included = included;
          this.drawSaveButton();
        };
      }
      if (!members.length) toast("No near-identical answer is free to mark.");
    }
    this.draw();
  }

  show({ answer, held = {} }, backwards = false) {
    this.keepDraft();
    if (this.answer && !backwards && this.answer.id !== answer?.id) this.visited.push(this.answer.id);
    Object.assign(this, { answer, held, members: [] });
    if (answer) {
      this.queue.update(answer);
      const begun = drafts.get(answer.id + answer.digest);
      this.panel.draft = begun ?? Panel.draftOf(answer.decision);
      // A draft keeps the version that it began from, so that a mark given meanwhile is a conflict.
      answer.version = begun?.version ?? answer.version;
    }
    this.draw();
    this.sheet.scrollTop = 0;
  }

  draw() {
    const { answer, queue, question } = this;
    const [all, left] = [queue.answers.length, queue.matching(TO_MARK).length];
    fill(this.progress, meter(all - left, all), h("span", `${(all - left).toLocaleString()} of ${all.toLocaleString()} done`));
    const option = (name) => h("option", { value: name, selected: name === queue.filter }, `${name} (${queue.matching(name).length})`);
    fill(this.filters, Object.keys(FILTERS).filter((name) => [TO_MARK, queue.filter].includes(name) || queue.matching(name).length).map(option));
    this.students.value = answer?.id ?? "";
    this.element.classList.toggle("finished", !answer);
    this.drawSaveButton();
    const outdated = queue.matching("Marked under other points").length;
    fill(
      this.sheet,
      outdated > 0 && !answer?.outdated &&
        h("p.warning", `This item's points changed after ${count(outdated, "mark")}. Save the rubric again (R) to rescore ticked answers; the list above finds the rest.`),
      answer
        ? sheet(question, answer, {
            holder: this.held[answer.id],
            alike: question.written ? queue.alike(answer.id).length : 0,
            members: this.members,
            openGroup: () => act(this.keys.g),
            removeMark: () => act(() => this.removeMark()),
          })
        : this.finished(left),
    );
    this.focus();
  }

  /** Out of any field, and where Space and the arrows scroll a long answer. */
  focus() {
    this.sheet.focus({ preventScroll: true });
  }

  drawSaveButton() {
    const several = this.inHand().length > 1 && `Save for ${count(this.inHand().length, "answer")}`;
    fill(this.saveButton, this.answer ? several || "Save and next" : "Next question", " ", h("kbd", "Enter"));
  }

  finished(left) {
    const holders = [...new Set(this.queue.matching(TO_MARK).map((answer) => this.held[answer.id]).filter(Boolean))];
    const elsewhere = holders.length > 0 && `The rest are open with ${holders.join(", ")}.`;
    return h(
      ".card.done",
      h("h2", left ? "Nothing more for you here" : "✓ This question is marked"),
      h("p.quiet", elsewhere || "Choose another list above to look through the marks."),
    );
  }

  listStudents() {
    const answers = marker.showNames ? [...this.queue.answers].sort((a, b) => a.label.localeCompare(b.label)) : [];
    this.students.hidden = !marker.showNames;
    fill(this.students, answers.map((answer) => h("option", { value: answer.id }, answer.label)));
  }
}
