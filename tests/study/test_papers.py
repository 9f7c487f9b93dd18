"""What the summaries say of the three papers, on the published results."""

import importlib
import re

import numpy as np
import pytest

from subsetlab.chapter import AHEAD, Estimate
from subsetlab.league.duels import duel
from subsetlab.study.project import Project

PARTS = ["bias", "ranking", "multilabel"]


@pytest.fixture
def extension(monkeypatch):
    project = Project.packaged()
    monkeypatch.chdir(project.root)
    monkeypatch.syspath_prepend(project.book / "extensions")
    return importlib.import_module


@pytest.mark.parametrize("part", PARTS)
def test_a_papers_verdict_is_short_and_plain(extension, part):
    finding = extension(f"{part}.claims").findings()["paper"]
    assert len(finding.headline.split()) <= 10
    assert len(finding.text.split()) <= 55
    assert len(re.split(r"(?<=\.) ", finding.text)) == 2
    assert "interval" in finding.details and "interval" not in finding.text


@pytest.mark.parametrize("part", PARTS)
def test_no_claims_effect_loses_its_sign_to_rounding(extension, part):
    for claim in extension(f"{part}.claims").claims().values():
        effect = claim.effect.mean if isinstance(claim.effect, Estimate) else claim.effect
        assert np.sign(float(format(effect, claim.pattern))) == np.sign(effect), claim.statement


@pytest.mark.parametrize("method", ["utsnefs", "variance"])
def test_the_benchmark_finding_gives_a_typical_lead_that_no_one_family_decides(extension, method):
    pooled = extension("ranking.results").pooled_league()
    gaps = pooled.points()[method] - pooled.points()["random"]
    leads = gaps.groupby(pooled.families).mean().to_numpy()
    pair_means = [(first + second) / 2 for place, first in enumerate(leads) for second in leads[place:]]
    assert f" {np.median(pair_means):.1f}" in extension("ranking.claims").benchmark_finding().text

    for family in set(pooled.families):
        others = pooled.families[pooled.families != family]
        assert duel(gaps[others.index], others).verdict == AHEAD, family
