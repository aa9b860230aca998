import numpy as np
import pytest
import statsmodels.datasets

from lmcourse import datasets
from lmcourse.datasets.catalogue import FOLDER


def test_every_file_is_in_the_catalogue():
    assert sorted(path.stem for path in FOLDER.glob("*.csv")) == datasets.names()


@pytest.mark.parametrize("name", datasets.names())
def test_every_column_is_described_and_the_source_credited(name):
    about = datasets.describe(name)
    assert list(about.columns) == list(datasets.load(name).columns)
    for shown in (repr(about), about._repr_html_()):
        assert about.licence in shown
        assert about.source[:10] in shown


@pytest.mark.parametrize("name", sorted(set(datasets.names()) - {"penguins"}))
def test_values_are_those_of_statsmodels(name):
    theirs = getattr(statsmodels.datasets, name).load_pandas().data.select_dtypes("number")
    ours = datasets.load(name)[theirs.columns.str.lower()]
    np.testing.assert_allclose(ours, theirs, rtol=1e-14)


def test_what_the_notes_say_of_penguins():
    penguins = datasets.load("penguins")
    assert (len(penguins), len(penguins.dropna())) == (344, 333)
    islands = penguins.groupby("species")["island"].agg(set)
    assert (islands["Gentoo"], islands["Chinstrap"]) == ({"Biscoe"}, {"Dream"})


def test_what_the_notes_say_of_randhie():
    plans = datasets.load("randhie").query("idp == 0")
    assert set(np.expm1(plans["lncoins"]).round()) == {0, 25, 50, 95}


def test_co2_has_dates_and_decimal_years():
    co2 = datasets.load("co2")
    assert (co2["date"].dt.year == co2["year"] // 1).all()
    assert co2["co2"].isna().sum() == 59


def test_each_load_is_a_fresh_copy():
    changed = datasets.load("engel")
    changed.loc[0, "income"] = -1
    assert datasets.load("engel").loc[0, "income"] > 0


@pytest.mark.parametrize("name", ["penguin", "Penguins", "penguins.csv"])
def test_an_unknown_name_suggests_the_nearest(name):
    with pytest.raises(ValueError, match="Did you mean 'penguins'"):
        datasets.load(name)
