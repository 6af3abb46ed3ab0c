"""Users' own models get, through the reader, the very inputs that they were trained on."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

from glassward import InputError
from glassward.attribution import foreign
from glassward.attribution.screening import target_of
from glassward.attribution.sheet import frame_sheet, read_sheet


@cache
def table():
    random = np.random.default_rng(0)
    age, smoker = random.normal(size=200).round(3), random.random(200) < 0.4
    ward, grade = random.choice(["a", "b", "c"], 200), random.choice([2, 4, 8], 200)
    risk = age + smoker + (ward == "b") + (grade == 4) + random.logistic(size=200)
    columns = {"id": range(200), "age": age, "smoker": smoker, "ward": ward, "grade": grade}
    return pd.DataFrame(columns | {"sick": np.where(risk > 1, "ja", "nein")})


def outputs(model, sheet, dropped=(), target="sick", positive=None):
    features = foreign.features_of(model, sheet, target, dropped)
    sheet = sheet.with_categories(foreign.coded_columns(model, features))
    inputs = sorted({feature.column for feature in features})
    fed = foreign.Foreign(model, features, sheet, inputs, target_of(sheet, target, positive))
    values = np.column_stack([sheet.columns[name].values for name in inputs])
    return fed.settled()(values[::-1], np.arange(200)[::-1])[::-1]


def test_a_pipeline_with_text_and_its_own_order_of_classes():
    x = table()[["ward", "smoker", "age"]]
    encoder = make_column_transformer((OneHotEncoder(), ["ward"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression()).fit(x, table()["sick"])
    sheet, chances = frame_sheet(table()), model.predict_proba(x)
    np.testing.assert_allclose(outputs(model, sheet), chances[:, 0])
    np.testing.assert_allclose(outputs(model, sheet, positive="nein"), chances[:, 1])


@pytest.mark.parametrize(
    "coded", [pd.get_dummies, lambda x: x.astype({"ward": "category", "grade": "category"})]
)
def test_an_xgboost_file_against_a_csv_file(coded, tmp_path):
    gappy = table().assign(age=table()["age"].mask(table().index % 7 == 0))
    x = coded(gappy[["grade", "ward", "smoker", "age"]])
    model = XGBClassifier(n_estimators=8, n_jobs=1, enable_categorical=True)
    model.fit(x, gappy["sick"] == "ja").save_model(tmp_path / "m.json")
    gappy.rename(columns=str.title).to_csv(tmp_path / "t.csv", index=False)
    booster = foreign.load_booster(tmp_path / "m.json")
    found = outputs(booster, read_sheet(tmp_path / "t.csv", "sick"), target="Sick")
    np.testing.assert_allclose(found, model.predict_proba(x)[:, 1], rtol=1e-6)


def test_a_torch_network_of_logits_is_left_in_its_mode():
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.Dropout(0.5))
    found = outputs(model, frame_sheet(table()), dropped=["ward"])
    assert model.training
    x = torch.tensor(table()[["age", "smoker", "grade"]].to_numpy(np.float32))
    np.testing.assert_allclose(found, model.eval()(x).softmax(1)[:, 1].detach(), atol=1e-6)


def test_a_model_without_names_or_gaps():
    x = table()[["age", "smoker"]].to_numpy(float)
    model = LinearRegression().fit(x, table()["grade"])
    gappy = frame_sheet(table().assign(age=table()["age"].mask(table().index == 0)))
    found = outputs(model, gappy, ["ward", "sick"], target="grade")
    np.testing.assert_allclose(found[1:], model.predict(x)[1:])
    with pytest.raises(InputError, match=r"takes 2 columns.*has 3"):
        outputs(model, gappy, ["sick"], target="grade")


def test_codes_that_cannot_be_known_are_not_guessed():
    x = table()[["age", "ward"]].assign(ward=lambda t: t["ward"].map({"a": 2, "b": 0, "c": 1}))
    model = XGBClassifier(n_estimators=2, n_jobs=1).fit(x, table()["sick"] == "ja")
    with pytest.raises(InputError, match="'ward' as numbers"):
        outputs(model, frame_sheet(table()))
