"""The project's checkpoints with plain arrays, other codings, and rounding."""

import statistics


def visits_on(rows, plan):
    return rows.query("deductible == @plan")["visits"].tolist()


counts = [visits_on(pilot, plan) for plan in (0, 1)]
pilot_summary = tuple(round(statistics.mean(each), 3) for each in counts) + tuple(
    round(each.count(0) / len(each), 4) for each in counts
)

adjusted = lc.ols(main[["unwell", "hlthg", "physlm", "disea", "deductible"]], main["visits"])
adjusted_effect = adjusted.coef.iloc[-1], adjusted.covariance("HC3").iloc[-1, -1] ** 0.5

others, ill = (
    lc.t_test(lc.lm("visits ~ deductible", rows), "deductible", cov="HC3")
    for _, rows in main.groupby("chronic")
)
effect_difference = [ill.estimate - others.estimate, np.hypot(ill.std_error, others.std_error)]

free, paying = visits_on(main, 0), visits_on(main, 1)
variance = sum(statistics.variance(each) / (len(each) / 2.5) for each in (free, paying))
gap = statistics.mean(paying) - statistics.mean(free)
family_interval = [float(f"{gap + z * variance**0.5:.4g}") for z in (-1.96, 1.96)]
