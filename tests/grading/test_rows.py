"""The record knows a model's rows however they were cleaned and encoded, and watching changes nothing."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn import model_selection
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from graders.grading.method.record import Record
from graders.grading.runner.method_recorder import MethodRecorder
from graders.grading.runner.row_finder import Cells

ROWS = 200
FEATURES = ["age", "income", "town", "owner"]
TRAIN, TEST = map(np.sort, model_selection.train_test_split(np.arange(ROWS), random_state=1))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    draw = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": draw.integers(18, 80, ROWS),
            "income": np.where(draw.random(ROWS) < 0.1, np.nan, draw.random(ROWS).round(4)),
            "town": draw.choice(["Ayr", "Bath", "Cork"], ROWS),
            "owner": draw.choice(["yes", "no"], ROWS),
            "note": [f"word{number} and word{number * 7}" for number in range(ROWS)],
            "card": draw.choice(["yes", "no"], ROWS),
        }
    )
    table.iloc[-5:] = table.iloc[:5].to_numpy()  # Real tables have equal rows.
    path = tmp_path_factory.mktemp("rows") / "cards.csv"
    table.to_csv(path, index=False)
    return path


def recorded(work):
    recorder = MethodRecorder()
    with recorder.recording():
        work()
    return Record(recorder.drain()).trials()[0]


def fit_and_predict(encode, train, test):
    train, test = (part.reset_index(drop=True) for part in (train, test))
    encoded_train, encoded_test = encode(train, test)
    DecisionTreeClassifier(max_depth=1).fit(encoded_train, train["card"]).predict(encoded_test)


def through(make, prepare):
    def encode(train, test):
        transformer = make().fit(prepare(train))
        return transformer.transform(prepare(train)), transformer.transform(prepare(test))

    return encode


def each(prepare):
    return lambda *parts: [prepare(part) for part in parts]


def records(part):
    return part[FEATURES].fillna(0).to_dict(orient="records")


def stacked(train, test):
    scaled = through(StandardScaler, lambda part: part[["age"]])(train, test)
    encoded = through(lambda: OneHotEncoder(sparse_output=False), lambda part: part[["town"]])(train, test)
    return [np.hstack(pair) for pair in zip(scaled, encoded, strict=True)]


def beside_dicts(*parts):
    encode = through(lambda: DictVectorizer(sparse=False), lambda p: p[["town", "owner"]].to_dict("records"))
    return [np.hstack([part[["age"]], rest]) for part, rest in zip(parts, encode(*parts), strict=True)]


ENCODINGS = {
    "dense dicts": (through(lambda: DictVectorizer(sparse=False), records), [], FEATURES),
    "sparse dicts": (through(DictVectorizer, records), [], FEATURES),
    "dummies": (each(lambda part: pd.get_dummies(part[FEATURES]).fillna(0).values), [], FEATURES),
    "only dummies": (each(lambda part: pd.get_dummies(part[["town", "owner"]])), [], ["town", "owner"]),
    "one-hot": (through(OneHotEncoder, lambda part: part[["town", "owner"]]), [], ["town", "owner"]),
    "filled": (each(lambda part: part[["age", "income"]].fillna(0).to_numpy()), [], ["age", "income"]),
    "imputed": (through(SimpleImputer, lambda part: part[["income"]]), ["SimpleImputer"], ["income"]),
    "text": (through(TfidfVectorizer, lambda part: part["note"]), ["TfidfVectorizer"], ["note"]),
    "stacked": (stacked, ["StandardScaler"], None),
    "numbers beside dicts": (beside_dicts, [], ["age", "owner", "town"]),
    "by column": (
        through(lambda: make_column_transformer((OneHotEncoder(), ["town"])), lambda part: part[FEATURES]),
        [],
        FEATURES,
    ),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_rows_are_followed_through_an_encoding(file, name):
    encode, steps, columns = ENCODINGS[name]
    (run,) = recorded(
        lambda: fit_and_predict(encode, *model_selection.train_test_split(pd.read_csv(file), random_state=1))
    )
    assert (run.fit.place.rows.tolist(), run.place.rows.tolist()) == (TRAIN.tolist(), TEST.tolist())
    assert (run.place.held_out, run.place.split.seed) == (True, 1)
    assert [step.name for step in run.place.steps] == steps
    assert columns is None or list(run.fit.columns) == columns


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("leaks", [False, True])
def test_rows_and_a_leak_are_seen_in_an_encoding_of_a_thousand_columns(is_sparse, leaks):
    draw = np.random.default_rng(0)
    cars = pd.DataFrame({"model": draw.integers(1000, size=8000).astype(str), "power": draw.random(8000)})
    cars["card"] = draw.integers(2, size=8000)
    columns = list(cars.columns if leaks else cars.columns[:2])
    encode = through(lambda: DictVectorizer(sparse=is_sparse), lambda part: part[columns].to_dict("records"))
    (run,) = recorded(
        lambda: fit_and_predict(encode, *model_selection.train_test_split(cars, random_state=1))
    )
    assert (len(run.fit.place.rows), len(run.place.rows), run.place.held_out) == (6000, 2000, True)
    assert (run.fit.columns, run.fit.sees_target) == (columns, leaks)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 0, 1, -2.5, 1e9])))
def test_a_row_has_one_code_whether_it_is_sparse_or_dense(values):
    values[0, 0] = 1
    assert Cells.of(sparse.csc_matrix(values)).rows.tolist() == Cells.of(values).rows.tolist()


def from_zip(file):
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        archive.write(file, "cards.csv")
        with archive.open("cards.csv") as member:
            table = pd.read_csv(member, usecols=[*FEATURES, "card"])
            assert member.read() == b""
    return table


CLEANINGS = {
    "recoded": lambda file: pd.read_csv(file).assign(card=lambda table: table["card"] == "yes"),
    "fewer columns": lambda file: pd.read_csv(file, usecols=[*FEATURES, "card"]),
    "from a zip": from_zip,
    "filled": lambda file: pd.read_csv(file).fillna(0).drop(columns="note"),
}


@pytest.mark.parametrize("name", CLEANINGS)
def test_a_table_is_the_same_however_it_was_cleaned(file, name):
    def run(read):
        encode = through(DictVectorizer, records)
        return recorded(
            lambda: fit_and_predict(encode, *model_selection.train_test_split(read(file), random_state=1))
        )[0]

    cleaned = run(CLEANINGS[name])
    assert cleaned.place.table == run(lambda file: pd.read_csv(file)).place.table
    assert cleaned.place.rows.tolist() == TEST.tolist()


def test_a_table_is_known_after_rows_are_dropped_and_a_code_for_unknown_is_replaced(tmp_path):
    draw = np.random.default_rng(0)
    loans = pd.DataFrame(draw.integers([40, 60, 80, 100], size=(2000, 4)), columns=["a", "b", "c", "debt"])
    loans.loc[::50, "debt"] = 9999
    loans.assign(card=draw.integers(2, size=2000)).to_csv(tmp_path / "loans.csv", index=False)

    def work():
        table = pd.read_csv(tmp_path / "loans.csv").replace(9999, 0).drop(index=7).reset_index(drop=True)
        parts = model_selection.train_test_split(table, shuffle=False)
        fit_and_predict(each(lambda part: part.drop(columns="card")), *parts)

    assert recorded(work)[0].fit.place.rows.tolist() == [row for row in range(1500) if row != 7]


def test_folds_of_the_rows_that_are_left_keep_their_places(file):
    def work():
        table = pd.read_csv(file).dropna().reset_index(drop=True)
        for train, test in model_selection.KFold(3, shuffle=True, random_state=0).split(table):
            fit_and_predict(through(DictVectorizer, records), table.iloc[train], table.iloc[test])

    tested = np.concatenate([run.place.rows for run in recorded(work)])
    assert sorted(tested) == pd.read_csv(file).dropna().index.tolist()


def test_watching_leaves_a_sparse_matrix_as_it_was():
    matrix = sparse.csr_matrix((np.arange(80.0), [1, 0] * 40, np.arange(0, 81, 2)))
    with MethodRecorder().recording():
        DummyClassifier().fit(matrix, [0, 1] * 20).predict(matrix)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == (list(range(80)), [1, 0] * 40)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("trusted", [False, True])
def test_watching_changes_nothing(trusted):
    rows, ragged = np.arange(80.0).reshape(40, 2) * 1e300, [[0] * number for number in range(40)]

    def work():
        folds = [test.tolist() for _, test in model_selection.KFold(2).split(rows, ragged)]
        with pytest.raises(ValueError, match=r"\[40, 39\]"):
            model_selection.train_test_split(rows, ragged[1:])
        return folds, model_selection.train_test_split(rows, ragged, ragged, random_state=0)[2:]

    with MethodRecorder(trusted).recording():
        watched = work()
    assert watched == work()
