"""The bootstrap and the interval of an area, where rows come in groups such as the visits of one patient."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, boot, ci_auc, roc, roc_test, rows, set_seed
from statclf.r import boot_ci


def visits(seed, subjects=30):
    """One to five visits of each subject, in random order. A subject may be ill at only some of them."""
    rng = np.random.default_rng(seed)
    subject = rng.permutation(np.repeat(np.arange(subjects), rng.integers(1, 6, subjects)))
    ill = rng.normal(size=subjects)[subject] + 0.3 * rng.normal(size=len(subject)) > 0
    score = ill + rng.normal(size=subjects)[subject] + 0.3 * rng.normal(size=len(subject))
    other = (score + rng.normal(size=len(subject))).round()
    return pd.DataFrame({"subject": subject, "ward": subject % 3, "ill": ill, "score": score, "other": other})


D = visits(1)


def mean_score(d, index):
    return rows(d, index).score.mean()


@pytest.mark.parametrize("options", [{}, {"sim": "balanced"}, {"simple": True}, {"strata": "ward"}])
def test_boot_of_groups_is_boot_of_a_table_with_a_row_for_each(options):
    totals = D.groupby("subject").agg(total=("score", "sum"), count=("score", "size"), ward=("ward", "first"))
    set_seed(1)
    expected = boot(totals, lambda d, i: rows(d, i).total.sum() / rows(d, i)["count"].sum(), 40, **options)
    set_seed(1)
    found = boot(D, mean_score, 40, groups="subject", **options)
    np.testing.assert_allclose(found.t, expected.t)
    assert found.t0 == pytest.approx(D.score.mean())
    assert "BOOTSTRAP OF 30 GROUPS" in repr(found) and 'groups = "subject"' in repr(found)
    if not options:
        np.testing.assert_allclose(boot_ci(found, type="bca").bca, boot_ci(expected, type="bca").bca)


def test_frequencies_and_weights_are_those_of_the_same_resamples():
    def resampled(statistic, stype):
        set_seed(1)
        return boot(D, statistic, 5, stype=stype, strata=D.ward, groups=D.subject).t

    by_index = resampled(lambda d, i: rows(d, i).groupby("ward").score.mean(), "i")
    by_count = resampled(lambda d, f: np.bincount(d.ward, f * d.score) / np.bincount(d.ward, f), "f")
    np.testing.assert_allclose(by_count, by_index)
    np.testing.assert_allclose(resampled(lambda d, w: np.bincount(d.ward, w * d.score), "w"), by_index)


def test_a_statistic_that_names_groups_gets_them():
    found = boot(D, lambda d, index, groups: [len(index), len(groups)], 5, groups=[1, 2])
    assert (found.t == [len(D), 2]).all() and "GROUPS" not in repr(found)


def obuchowski(d, column):
    """The area's variance, by the sums of Obuchowski (1997), section 3."""
    cases, controls = d[d.ill], d[~d.ill]
    wins = (np.sign(np.subtract.outer(cases[column].to_numpy(), controls[column].to_numpy())) + 1) / 2
    M, N = wins.shape
    of_cases = pd.Series(wins.mean(axis=1) - wins.mean()).groupby(cases.subject.to_numpy()).sum()
    of_controls = pd.Series(wins.mean(axis=0) - wins.mean()).groupby(controls.subject.to_numpy()).sum()
    s10 = len(of_cases) / ((len(of_cases) - 1) * M) * (of_cases**2).sum()
    s01 = len(of_controls) / ((len(of_controls) - 1) * N) * (of_controls**2).sum()
    s11 = d.subject.nunique() / (d.subject.nunique() - 1) * (of_cases * of_controls).sum()
    return s10 / M + s01 / N + 2 * s11 / (M * N)


@pytest.mark.parametrize("column", ["score", "other"])
def test_the_interval_of_an_area_is_obuchowskis(column):
    interval = ci_auc(roc(D.ill, D[column]), groups=D.subject)
    assert interval.auc - interval.lower == pytest.approx(1.959964 * obuchowski(D, column) ** 0.5)
    assert repr(interval).endswith("(Obuchowski, 30 groups)")


def test_few_groups_get_students_t():
    d = visits(2, subjects=8)
    curves = [roc(d.ill, d[name]) for name in ("score", "other")]
    interval = ci_auc(curves[0], 0.5, groups=d.subject)
    assert interval.auc - interval.lower == pytest.approx(0.7111418 * obuchowski(d, "score") ** 0.5)  # qt(0.75, 7)
    assert "df = 7" in repr(roc_test(*curves, groups=d.subject))


def test_copies_of_a_row_change_no_interval_and_no_test():
    copies = pd.concat([D] * 3, ignore_index=True)
    row = np.tile(np.arange(len(D)), 3)
    curves = [roc(copies.ill, copies[name]) for name in ("score", "other")]
    np.testing.assert_allclose(ci_auc(curves[0], groups=row), ci_auc(roc(D.ill, D.score)))
    expected = roc_test(roc(D.ill, D.score), roc(D.ill, D.other))
    assert roc_test(*curves, groups=row).p_value == pytest.approx(expected.p_value)


def test_groups_follow_the_rows_that_a_curve_drops():
    d = D.assign(score=D.score.mask(D.index % 7 == 0))
    used = d[d.ward > 0].dropna()
    expected = ci_auc(roc(used.ill, used.score), groups=used.subject)
    curve = roc("ill ~ score", data=d, subset="ward > 0")
    for groups in ("subject", d.subject, d.subject[d.ward > 0], used.subject):
        np.testing.assert_allclose(ci_auc(curve, groups=groups), expected)
    complete = d.dropna()
    with_gaps = roc_test(roc(d.ill, d.other), roc(d.ill, d.score), groups=d.subject)
    without = roc_test(roc(complete.ill, complete.other), roc(complete.ill, complete.score), groups=complete.subject)
    assert with_gaps.p_value == pytest.approx(without.p_value)


CURVE = roc(D.ill, D.score)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: boot(D, mean_score, 5, groups="subjects"), "not a column.*subject"),
        (lambda: boot(D.score, mean_score, 5, groups="subject"), "no frame"),
        (lambda: boot(D, mean_score, 5, groups=D.subject[1:]), "length"),
        (lambda: boot(D, mean_score, 5, groups=D.subject.mask(D.index == 2)), "missing value in row 3"),
        (lambda: boot(D, mean_score, 5, groups=D.subject.sort_values()), "different orders"),
        (lambda: boot(D, mean_score, 5, groups="subject", strata="ill"), "more than one stratum"),
        (lambda: boot(D, mean_score, 5, groups="subject", sim="permutation"), "permutation"),
        (lambda: boot(D, lambda d, index, **more: 1, 5, groups="subject"), "for it or for boot"),
        (lambda: ci_auc(CURVE, groups=D.subject[1:]), "a label for each row"),
        (lambda: ci_auc(CURVE, groups=D.subject * 0), "at least 2 groups"),
        (lambda: ci_auc(CURVE, groups=D.ill), "cases in at least two groups"),
        (lambda: ci_auc(CURVE, groups=D.subject.sort_values()), "different orders"),
        (lambda: ci_auc(roc(controls=[1, 2], cases=[2, 3]), groups=[1, 2, 1, 2]), "controls and cases"),
        (lambda: roc_test(CURVE, CURVE, paired=False, groups=D.subject), "not paired"),
    ],
)
def test_groups_that_cannot_be_used_are_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
