"""The breast cancer data, with the split, folds and models that several exercises use."""

import graders as g

from .shared import cancer


@g.material(
    "cancer",
    imports=[
        "from sklearn.datasets import load_breast_cancer",
        "from sklearn.ensemble import RandomForestClassifier",
        "from sklearn.linear_model import LogisticRegression",
        "from sklearn.model_selection import StratifiedKFold, train_test_split",
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.preprocessing import StandardScaler",
        "from sklearn.tree import DecisionTreeClassifier",
    ],
)
def cancer_setup() -> g.MarkScheme:
    return [g.TextValues(**cancer.NUMBERS)]
