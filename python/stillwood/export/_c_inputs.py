"""How the C templates read a row or a series, and the names that go with it."""

import numpy as np

from stillwood import _core
from stillwood.export._c_pool import describe_pool
from stillwood.export._c_program import Program, starts
from stillwood.export._c_text import array, string
from stillwood.export._parts import Parts
from stillwood.export._source import Source


def describe_row(program: Program, parts: Parts) -> None:
    core, noise = parts.core, parts.source.noise
    program.fields["n_features"] = core.n_features
    program.switch(ordered=core.ordered, noise=noise is not None)
    if core.n_inputs < core.n_features:
        _describe_dates(program, core)
    if core.ordered:
        about = "By feature, whether it is an ordered category, whose negative codes are gaps."
        program.counts("is_ordered", about, np.isin(np.arange(core.n_features), list(core.ordered)))
    if noise is not None:
        program.reals("noise", "What is added to each copy of a row.", noise)
        program.fields |= {"cell": "double", "n_draws": len(noise)}
        program.local_bytes += 8 * (core.n_features + core.width)


def describe_linear(program: Program, parts: Parts) -> None:
    if not parts.linear:
        return
    features, scores, bounds, weights = map(list, zip(*parts.linear, strict=True))
    program.switch(linear=True)
    program.fields["n_lines"] = len(features)
    program.counts("line_feature", "By linear term, its feature.", features)
    program.counts("line_score", "The score that it adds to.", scores)
    program.reals("line_centre", "The feature's centre.", parts.core.centres[features])
    program.reals("line_scale", "Its scale.", parts.core.scales[features])
    program.reals("line_bound", "The bound on its standardised value.", bounds)
    program.reals("line_weight", "The weight of that.", weights)


def _describe_dates(program: Program, core: _core.Model) -> None:
    """A float holds a date only to about a minute, so its parts must then be given."""
    program.fields["n_inputs"] = core.n_inputs
    program.switch(**{"dates" if program.real == np.float64 else "given_dates": True})
    if "given_dates" in program.has:
        return
    _, kinds, columns, others = zip(*core.extracted[core.n_inputs - core.n_columns :], strict=True)
    clocks = {column: core.clock(column) for column in columns}
    firsts = dict(zip(clocks, starts([offsets for _, offsets in clocks.values()]), strict=False))
    program.counts("date_kind", "By feature of a date, which part it is.", kinds)
    about = "For each: its column, any earlier one, and the first and last setting of its clock."
    rows = [
        (c, o, firsts[c], firsts[c] + len(clocks[c][0]))
        for c, o in zip(columns, others, strict=True)
    ]
    program.counts("date_source", about, rows)
    since = np.concatenate([np.r_[0, changes] for changes, _ in clocks.values()])
    program.reals("clock_since", "By setting of a clock, when it began.", since)
    ahead = np.concatenate([offsets for _, offsets in clocks.values()])
    program.reals("clock_offset", "The seconds by which it is ahead of UTC.", ahead)


def describe_series(program: Program, parts: Parts, length: int | None) -> None:
    """``length`` is that of the series that model_predict takes, if not the usual one."""
    layout = _core.series.layout(parts.core)
    points, least = layout["points"], layout["min_length"]
    program.switch(
        series=True,
        interpolation=points and layout["method"] == "interpolate",
        segment_means=points and layout["method"] == "mean",
        longest=parts.source.has_pool and not points,
    )
    length = length or max(parts.usual_length or points or 1, 1 if points else least)
    program.fields |= {
        "n_channels": layout["n_channels"],
        "usual_length": length,
        "least_given": 1 if points else least,
        "seen_length": points or "in->length",
        "n_points": points,
        "n_steps": max((points or 1) - 1, 1),
    }
    if parts.source.has_pool:
        describe_pool(program, parts.core, points or length)
    else:
        _describe_patterns(program, parts)


def _describe_patterns(program: Program, parts: Parts) -> None:
    channels, patterns = zip(*_core.series.patterns(parts.core), strict=True)
    pieces = [part for pattern in patterns for part in pattern]
    lengths, levels = zip(*(segment for part in pieces for segment in part), strict=True)
    program.counts("pattern_channel", "By pattern, the channel that it is sought in.", channels)
    program.counts("pattern_start", "By pattern, its first part.", starts(patterns))
    program.counts("part_start", "By part, its first segment.", starts(pieces))
    program.counts("segment_length", "By segment, its samples.", lengths)
    program.reals("segment_level", "By segment, their value.", levels)

    most_parts = max(map(len, patterns))
    most_segments = max(sum(map(len, pattern)) for pattern in patterns)
    program.switch(patterns=True)
    program.fields |= {"most_parts": most_parts, "most_segments": most_segments}
    program.local_bytes += 24 * (most_segments + 1) + 2 * most_parts * (4 + most_parts + 1)


def describe_names(program: Program, source: Source, name: str) -> None:
    """Users' names are string literals, and appear nowhere else."""
    core, categories = source.core, source.categories
    channels = _core.series.layout(core)["channel_names"] if source.is_series else []
    lists = {"channel_names": channels, "feature_names": source.feature_names}
    lists["class_names"] = core.classes
    arrays = {
        f"const char* const {name}_{what}[{len(names)}]": [string(one) for one in names]
        for what, names in lists.items()
        if names
    }
    texts = [
        array(f"static const char* const {name}_categories_{f}[]", [*map(string, names), "0"])
        for f, names in categories.items()
    ]
    declarations = [f"extern {declaration};" for declaration in arrays]
    if categories:
        declaration = f"const char* const* const {name}_categories[{core.n_features}]"
        arrays[declaration] = [
            f"{name}_categories_{f}" if f in categories else "0" for f in range(core.n_features)
        ]
        about = "// By feature: null, or the name of each code and then null."
        declarations += [about, f"extern {declaration};"]
    texts += [array(declaration, literals) for declaration, literals in arrays.items()]
    program.switch(names=arrays)
    program.fields |= {"name_declarations": "\n".join(declarations), "names": "\n".join(texts)}
