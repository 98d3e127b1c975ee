"""Models, splits and folds as plain descriptions.

Each gives the scikit-learn call that a notebook prints (`code`) and makes that same call, so that the text
and the reference cannot drift apart. `under` applies only those parts of a set-up that matter to it.
"""

import math
from dataclasses import dataclass
from typing import Any

from graders.reference.setup import Setup, chosen


@dataclass(frozen=True)
class Logistic:
    max_iter: int
    scaled: bool = True

    def under(self, setup: Setup) -> "Logistic":
        return self if setup.scaled else Logistic(chosen(setup.max_iter, self.max_iter), scaled=False)

    @property
    def code(self) -> str:
        model = f"LogisticRegression(max_iter={self.max_iter})"
        return f"make_pipeline(StandardScaler(), {model})" if self.scaled else model

    def build(self) -> Any:
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        model = LogisticRegression(max_iter=self.max_iter)
        return make_pipeline(StandardScaler(), model) if self.scaled else model


@dataclass(frozen=True)
class Tree:
    depth: int | None
    seed: int

    def under(self, setup: Setup) -> "Tree":
        return Tree(self.depth, chosen(setup.model_seed, self.seed))

    @property
    def code(self) -> str:
        limit = f"max_depth={self.depth}, " if self.depth else ""
        return f"DecisionTreeClassifier({limit}random_state={self.seed})"

    def build(self) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(max_depth=self.depth, random_state=self.seed)


@dataclass(frozen=True)
class Forest:
    trees: int
    seed: int

    def under(self, setup: Setup) -> "Forest":
        return Forest(self.trees, chosen(setup.model_seed, self.seed))

    @property
    def code(self) -> str:
        return f"RandomForestClassifier(n_estimators={self.trees}, random_state={self.seed})"

    def build(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(n_estimators=self.trees, random_state=self.seed)


Classifier = Logistic | Tree | Forest


@dataclass(frozen=True)
class RegressionForest:
    seed: int

    def under(self, setup: Setup) -> "RegressionForest":
        return RegressionForest(chosen(setup.model_seed, self.seed))

    @property
    def code(self) -> str:
        return f"RandomForestRegressor(random_state={self.seed})"

    def build(self) -> Any:
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(random_state=self.seed)


@dataclass(frozen=True)
class Split:
    test_size: float
    seed: int
    stratified: bool = False

    def under(self, setup: Setup) -> "Split":
        return Split(
            chosen(setup.test_size, self.test_size),
            chosen(setup.split_seed, self.seed),
            chosen(setup.stratified, self.stratified),
        )

    def code(self, features: str = "X", labels: str = "y") -> str:
        options = f"test_size={self.test_size}, random_state={self.seed}"
        options += f", stratify={labels}" if self.stratified else ""
        return f"train_test_split({features}, {labels}, {options})"

    def test_rows(self, rows: int) -> int:
        return math.ceil(self.test_size * rows)

    def rows(self, labels: Any) -> tuple[Any, Any]:
        """The positions of the training rows and the test rows."""
        from sklearn.model_selection import train_test_split

        train, test = train_test_split(
            range(len(labels)),
            test_size=self.test_size,
            random_state=self.seed,
            stratify=labels if self.stratified else None,
        )
        return train, test


@dataclass(frozen=True)
class Folds:
    count: int
    seed: int
    shuffled: bool = True
    stratified: bool = True

    def under(self, setup: Setup) -> "Folds":
        shuffled = chosen(setup.shuffled_folds, self.shuffled)
        seed = chosen(setup.split_seed, self.seed) if shuffled else self.seed
        return Folds(self.count, seed, shuffled, setup.stratified_folds)

    @property
    def code(self) -> str:
        shuffling = f", shuffle=True, random_state={self.seed}" if self.shuffled else ""
        return f"{'Stratified' if self.stratified else ''}KFold({self.count}{shuffling})"

    def build(self) -> Any:
        from sklearn.model_selection import KFold, StratifiedKFold

        kind = StratifiedKFold if self.stratified else KFold
        return kind(self.count, shuffle=self.shuffled, random_state=self.seed if self.shuffled else None)
