"""Tables with a time and an event. The confirmation tables are only read here."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from subsetlab.datasets import CATALOGUE, TABLES, fetch_dataset, load

MANUAL = (Path(__file__).parents[2] / "book/manual/datasets.md").read_text("utf-8")
# Rows, columns and events, as they were counted without our readers.
COUNTS = {
    "lung_adenocarcinoma": (442, 21, 236),
    "prostate_trial": (502, 15, 354),
    "breast_seventy_genes": (144, 75, 48),
    "low_birth_weight": (617, 13, 107),
    "leukaemia_genes": (116, 6283, 67),
    "breast_nuclei": (198, 32, 47),
    "colon_microsatellites": (117, 40, 26),
    "mantle_cell_lymphoma": (92, 574, 64),
    "stroke": (518, 13, 404),
    "arterial_disease": (3873, 26, 460),
    "breast_intrinsic_genes": (115, 549, 38),
    "seriously_ill": (9105, 30, 6201),
    "ovarian_genes": (912, 160, 544),
    "liver_cancer_survival": (227, 43, 97),
    "breast_metastasis_genes": (78, 4705, 34),
    "breast_transbig": (198, 80, 51),
    "breast_metabric_clinical": (1981, 71, 888),
    "lung_radiomics": (421, 197, 373),
    "leukaemia_mutations": (2113, 167, 1408),
    "cancer_nutrition": (2401, 51, 1522),
    "marrow_transplant": (187, 28, 85),
    "biliary_cirrhosis": (418, 17, 161),
    "hiv_trial": (2139, 19, 521),
    "reinfection": (877, 21, 347),
    "head_neck_body_composition": (215, 22, 77),
}
VISITS = "age,dose,days,state\n50,1.5,10,relapsed\n61,2.5,0,moved\n47,0.5,,well\n72,3.5,31.5,well\n"


def test_every_survival_table_is_counted():
    assert {name for name, table in TABLES.items() if table.task == "survival"} == set(COUNTS)
    assert TABLES["liver_cancer_survival"].family == TABLES["liver_cancer"].family


@pytest.mark.parametrize("name", COUNTS)
def test_a_table_is_as_counted_and_as_the_manual_says(public, name):
    data, entry = public(name), CATALOGUE[name]
    rows, columns, events = COUNTS[name]
    assert data.y.dtype.names == ("event", "time")
    assert (len(data.X), len(set(data.feature_sources)), data.y["event"].sum()) == (rows, columns, events)
    assert not {entry["target"], entry["event"], *entry.get("drop", [])} & set(data.feature_sources)
    listed = f"{entry['kind']} | {rows:,} | {columns:,} | {data.X.shape[1]:,} | {events:,}"
    assert re.search(rf"^\| `{name}` \| .* \| {re.escape(listed)} \|", MANUAL, re.MULTILINE)
    assert entry.get("note", "") in MANUAL
    categories = data.X[:, [source.startswith("fac_") for source in data.feature_sources]]
    assert set(categories[~np.isnan(categories)]) <= {0, 1}
    assert not [feature for feature in data.feature_names if feature.endswith("=missing")]


def test_a_header_that_is_one_field_short_shifts_no_column(public):
    data = public("leukaemia_mutations")
    frame = pd.read_csv(fetch_dataset("leukaemia_mutations")[0], sep="\t")
    np.testing.assert_allclose(data.X, frame[data.feature_names].to_numpy(float))
    np.testing.assert_allclose(data.y["time"], frame["os"])


def test_a_transplant_is_censored(public):
    frame = pd.read_csv(fetch_dataset("biliary_cirrhosis")[0])
    assert public("biliary_cirrhosis").y.tolist() == list(
        zip(frame["status"] == 2, frame["time"], strict=True)
    )


def test_a_column_named_censor_marks_the_deaths(public):
    frame = pd.read_csv(fetch_dataset("head_neck_body_composition")[0])
    assert (
        public("head_neck_body_composition").y["event"].tolist()
        == (frame["Alive or Dead"] == "Dead").tolist()
    )


def test_codes_become_a_feature_each(public):
    data, frame = public("ovarian_genes"), pd.read_csv(fetch_dataset("ovarian_genes")[0])
    assert data.X[:, data.feature_names.index("fac_group=13")].tolist() == (frame["fac_group"] == 13).tolist()


def test_a_file_of_ones_own(write):
    data = load(write(VISITS, "t.csv"), "days", event="state", event_value="relapsed")
    assert data.feature_names == ["age", "dose"]
    assert data.y.tolist() == [(True, 10), (False, 0), (False, 31.5)]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (VISITS, {"event": "state"}, "ambiguous.*--event-value"),
        (VISITS, {"event": "days"}, "one other column"),
        (VISITS, {"event_value": "relapsed"}, "needs --event"),
        (
            VISITS.replace("31.5", "-1"),
            {"event": "state", "event_value": "well"},
            "row 5 of 'days' holds '-1'",
        ),
    ],
)
def test_a_faulty_survival_target_is_named(write, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        load(write(text, "t.csv"), "days", **options)
