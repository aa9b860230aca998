"""Homework 5 with loops, data frames, other codings and refits."""

import math
import random

main_effect = "D"
comparing_gaps = "b."
first_remedy = "(a)"


def cell_coefficients(means):
    (corner, beside), *others = means.tolist()
    return [
        corner,
        *(female - corner for female, _ in others),
        beside - corner,
        *(male - female - beside + corner for female, male in others),
    ]


def split_verdict(gap, m1, m2, reps):
    source, splits = random.Random(2), 0
    for _ in range(reps):
        z = [source.gauss(gap / math.sqrt(2 / m), 1) for m in (m1, m2)]
        splits += sum(abs(each) > 1.96 for each in z) == 1
    return splits / reps


def average_effect(y, x, colony):
    chicks = pd.DataFrame({"y": y, "x": x, "colony": colony})
    fit = lc.lm("y ~ C(colony) * x", chicks)
    return (fit.predict(chicks.assign(x=1)) - fit.predict(chicks.assign(x=0)))["fit"].mean()


def without_row(n, p, sigma, e, h):
    miss = e / (1 - h)
    variance = (sigma * sigma * (n - p) - miss * e) / (n - 1 - p)
    return [math.sqrt(variance), miss / math.sqrt(variance / (1 - h))]


def joint_cook(X, y, rows):
    kept = [i for i in range(len(y)) if i not in rows]
    whole = lc.ols(X, y)
    shift = whole.coef.to_numpy() - lc.ols(X[kept], y[kept]).coef.to_numpy()
    return shift @ np.linalg.inv(whole.cov) @ shift / len(shift)


def four_digits(values):
    return [float(f"{value:.4g}") for value in values]


birds = penguins.assign(male=penguins["sex"].eq("male") * 1)
sex_gaps = four_digits(
    lc.lm(f"depth ~ 0 + species + male {more}", birds).coef["male"] for more in ["", "+ mass"]
)
recoded = lc.lm("depth ~ C(species, Treatment('Gentoo')) * male + mass", birds)
gentoo_gap = recoded.tidy().loc["male", ["estimate", "std_error"]]

unadjusted = {
    name: lc.t_test(lc.lm("depth ~ mass + male", birds[birds["species"] == name]), "male").p_value
    for name in ["Adelie", "Chinstrap", "Gentoo"]
}
ranked = pd.Series(unadjusted).sort_values()
holm_p_values = (ranked * [3, 2, 1]).cummax().clip(upper=1).sort_index()

spoilt = lc.lm("depth ~ mass + sex + species", miscopied)
suspect = spoilt.leverage.idxmax()
flagged = miscopied.assign(flag=(miscopied.index == suspect) * 1)
odd_row = four_digits(
    [
        spoilt.leverage.max(),
        lc.t_test(lc.lm("depth ~ mass + sex + species + flag", flagged), "flag").statistic,
        joint_cook(spoilt.X.to_numpy(), spoilt.y.to_numpy(), [suspect]),
    ]
)

three = {"species": ["Adelie"] * 3, "male": [0, 1, 0], "mass": [4, 4, 5]}
base, *changed = (
    10 ** lc.lm("log10(depth) ~ species + male + log10(mass)", birds).predict(three)["fit"]
)
percent_deeper = [100 * (depth - base) / base for depth in changed]
