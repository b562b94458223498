"""The least and the most of each number that `juryroom plan`, the console and the API all take for a plan."""

MOST_RATERS = 20_000
LIMITS: dict[str, tuple[float, float]] = {
    "win_rate": (0, 1),
    "difference": (-2000, 2000),
    "power": (0.5, 0.99),
    "seconds": (0.1, 86_400),
    "load_skew": (0, 2),  # The skews that `stats.loads` can fit.
    "cluster_size": (1, 100_000),
    "cluster_share": (0, 0.95),
}
