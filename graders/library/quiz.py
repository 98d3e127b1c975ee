"""F10: ten questions, with an explanation for each wrong option."""

from dataclasses import dataclass

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice, keyed
from graders.scheme.items import Item, Mistake

LETTERS = "abcd"


@dataclass(frozen=True)
class Question:
    text: str
    options: dict[str, str]  # Each option, and why it is wrong. The right one has no reason.
    why: str  # For the worked solution.

    @property
    def right(self) -> str:
        (letter,) = (letter for letter, _, fault in self.lettered if not fault)
        return letter

    @property
    def lettered(self) -> list[tuple[str, str, str]]:
        return [(letter, *option) for letter, option in zip(LETTERS, self.options.items(), strict=True)]


_ACCURACY = "Of all rows, how many were labelled rightly?"
_PRECISION = "Of the flagged rows, how many are really positive?"
_RECALL = "Of the real positives, how many were flagged?"
_SPECIFICITY = "Of the real negatives, how many were left unflagged?"

QUESTIONS = [
    Question(
        "One patient in 100 is ill, and a model is 99% accurate. What can you conclude?",
        {
            "It finds nearly all the ill patients": "accuracy also counts the many healthy patients.",
            "Its alarms are nearly always right": "accuracy does not promise high precision.",
            "Very little: it may find nobody who is ill": "",
            "It has overfitted": "one score cannot show overfitting, which is a gap between two.",
        },
        'Always saying "healthy" scores just as well, as in exercise 6.',
    ),
    Question(
        "For a spam filter, spam is positive. What is a false positive?",
        {
            "Spam in the inbox": "there the filter said negative, and that decides the second word.",
            "Real mail in the spam folder": "",
            "Spam in the spam folder": "there the filter was right, so the outcome is a true one.",
            "Real mail in the inbox": "there the filter said negative, and it was right.",
        },
        "The filter said positive, and that was false.",
    ),
    Question(
        "For a cancer test, cancer is positive. What is a false negative?",
        {
            "A healthy person is told that they have cancer": "there the test said positive.",
            "A healthy person is cleared": "there the test was right, so the outcome is a true one.",
            "A person with cancer is told so": "there the test said positive, and it was right.",
            "A person with cancer is cleared": "",
        },
        "The test said negative, and that was false.",
    ),
    Question(
        "Which question does precision answer?",
        {
            _PRECISION: "",
            _RECALL: "that one divides by TP + FN. Compare the formulas in exercise 2.",
            _ACCURACY: "that is accuracy.",
            _SPECIFICITY: "that is called specificity. Precision does not use the true negatives.",
        },
        "Precision divides by TP + FP, the flagged rows.",
    ),
    Question(
        "Which question does recall answer?",
        {
            _ACCURACY: "that is accuracy.",
            _PRECISION: "that one divides by TP + FP. Compare the formulas in exercise 2.",
            _SPECIFICITY: "that is called specificity. Recall does not use the true negatives.",
            _RECALL: "",
        },
        "Recall divides by TP + FN, the real positives.",
    ),
    Question(
        "Misses are ruinous and false alarms are cheap. Which metric do you watch most?",
        {
            "Accuracy": "accuracy counts a miss and a false alarm alike.",
            "Recall": "",
            "Precision": "misses do not appear in the formula for precision.",
            "F1": "F1 gives the two errors equal weight, and here they are far from equal.",
        },
        "Only recall is lowered by misses and by nothing else.",
    ),
    Question(
        "False alarms are ruinous and misses are cheap. Which metric do you watch most?",
        {
            "Accuracy": "accuracy counts a miss and a false alarm alike.",
            "Recall": "flagging every row gives perfect recall, however many false alarms that raises.",
            "Precision": "",
            "F1": "F1 gives the two errors equal weight, and here they are far from equal.",
        },
        "Only precision is lowered by false alarms and not directly by misses.",
    ),
    Question(
        "Which function gives precision, recall and F1 for every class in one table?",
        {
            "`classification_report`": "",
            "`confusion_matrix`": "that gives the counts, from which you would still have to work them out.",
            "`accuracy_score`": "that gives a single number.",
            "`train_test_split`": "that divides the rows, and scores nothing.",
        },
        "You used it in exercise 8.",
    ),
    Question(
        "What does k-fold cross-validation do?",
        {
            "Scores one model k times on the same test rows": "that would repeat one score k times.",
            "Keeps the k most useful features": "a fold is a group of rows, not of features.",
            "Fits k times, each time testing on a different part of the rows": "",
            "Tries k splits and reports the best score": "the best of several scores is mostly luck.",
        },
        "Every row is tested once, and the k scores are averaged.",
    ),
    Question(
        "How many cells has the confusion matrix of a yes-or-no model?",
        {
            "Two": "right and wrong can each happen in more than one way.",
            "Four": "",
            "Three": "each true class can meet each predicted class.",
            "One for each row of the data": "rows are counted into the cells, so more data adds no cells.",
        },
        "Two true classes by two predicted classes: TP, FP, FN and TN.",
    ),
]
BY_KEY = {f"q{number}": question for number, question in enumerate(QUESTIONS, start=1)}

quiz = Item(
    "f10_quiz",
    points=5,
    asks=Values(quiz=keyed(BY_KEY, choice(*LETTERS))),
    expect={"quiz": {key: question.right for key, question in BY_KEY.items()}},
    hints=["Look back at exercises 1, 2, 6, 8 and 9, and at the paragraph above the questions."],
    mistakes=[
        Mistake(
            f"Quiz {key}: option {letter}",
            f"In `{key}` you chose {letter}, but {fault}",
            {"quiz": {key: letter}},
        )
        for key, question in BY_KEY.items()
        for letter, _, fault in question.lettered
        if fault
    ],
)


@g.exercise("f10", title="10. A quiz", subject="metrics")
def mark_scheme() -> g.MarkScheme:
    return [quiz, g.TextValues(**{"questions": BY_KEY})]
