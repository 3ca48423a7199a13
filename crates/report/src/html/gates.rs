//! The score by area against the floors, and by feature against value.

use incisor_model::{Area, Gate, Outcome, counted};

use super::Results;
use super::parts::*;
use crate::features::{Feature, Features, chart};
use crate::markup::{Markup, Short, markup};

const FEATURES_SHOWN: usize = 10;

pub fn floors(results: &Results) -> Section {
    let topic = Topic { id: "floors", title: "Areas and floors" };
    let Some(summary) = results.trusted_summary() else {
        return topic.absent(results.why_no_mutants());
    };
    let Some(floors) = &results.floors else {
        return topic.absent("Set a floor for each area in `mutation-floors.json`.");
    };
    let areas = floors.apply(summary);
    let mut gate = Gate::of_floors(&areas, summary, false);
    for name in &results.missing_areas {
        gate.note(Outcome::BadInput, format!("{name} has a floor, and is not in the project"));
    }
    let row = |area: &Area<'_>| {
        let tallies = area.tallies();
        let standing = match area.holds().filter(|_| summary.can_hold_floors()) {
            Some(true) => pill(GOOD, "holds"),
            Some(false) => pill(BAD, "below its floor"),
            None => pill(ABSENT, NOT_MEASURED),
        };
        let floor = markup!("{}%", area.floor);
        let missed = or_dash(tallies.score().map(|_| plain(tallies.undetected())));
        [code(area.name), meter(&tallies, Some(area.floor)), floor, missed, standing]
    };
    let rows = table(["Area", "Score", "#Floor", "#Unnoticed", "Standing"], areas.iter().map(row));
    let count = |holds| areas.iter().filter(|it| it.holds() == Some(holds)).count();
    let (tone, gist) = match gate.outcome {
        Outcome::GateFailed => (BAD, format!("{} of {} below", count(false), areas.len())),
        Outcome::Pass => {
            let tone = if count(true) == areas.len() { sound(results) } else { UNSURE };
            (tone, format!("{} of {} hold", count(true), areas.len()))
        }
        _ => (UNSURE, NOT_MEASURED.into()),
    };
    topic.with(tone, gist, [verdict(&gate), rows])
}

/// The tone of good news, which a caveat dims.
pub fn sound(results: &Results) -> Tone {
    if results.caveats().is_empty() { GOOD } else { UNSURE }
}

pub fn features(features: Option<&Features>) -> Section {
    let topic = Topic { id: "features", title: "Features" };
    let Some(features) = features else {
        return topic.absent("Name a traceability file with `--features`.");
    };
    let rows = &features.rows;
    let thin: Vec<&str> = rows.iter().filter(|it| it.thin).map(|it| &*it.id).collect();
    let unscored = rows.iter().filter(|it| it.score.is_none()).count();
    let (tone, gist, answer) = if unscored == rows.len() {
        let remedy = "No feature's files have a score: run `incisor mutate` and `incisor score`.";
        (UNSURE, NOT_MEASURED.into(), not_measured(remedy))
    } else if rows.iter().all(|it| it.at_risk().is_none()) {
        let gist = format!("{} of {} scored", rows.len() - unscored, rows.len());
        (UNSURE, gist, not_measured("Give each feature a value with `--values`."))
    } else if thin.is_empty() {
        let is_whole = unscored == 0 && features.caveats.is_empty();
        let answer =
            note("No scored feature of at least median value is below the project's score.");
        (if is_whole { GOOD } else { UNSURE }, "0 thinly tested".into(), answer)
    } else {
        let answer = markup!(
            "<p><b>{}</b>: of at least median value, and below the project's score.</p>",
            thin.join(", ")
        );
        (BAD, format!("{} thinly tested", thin.len()), answer)
    };
    let (first, rest) = rows.split_at(FEATURES_SHOWN.min(rows.len()));
    let titles = ["Feature", "Score", "#Value", "#Value at risk", "#Unnoticed", "#Files"];
    let gap = (unscored > 0).then(|| {
        note(&format!(
            "{} not measured, having no scored file.",
            counted(unscored as u64, "feature")
        ))
    });
    let body = [
        markup!("<h3>Which valuable feature is thinly tested?</h3>"),
        answer,
        markup!(r#"<div class="wide">{}</div>"#, Markup(chart(features))),
        table(titles, first.iter().map(feature_row)),
        folded("More features", rest.len(), table(titles, rest.iter().map(feature_row))),
        gap.unwrap_or_default(),
        folded_list("Listed in impl, but with no mutants", features.unscored_paths.clone()),
        folded_list("With a value, but in no requirement", features.untraced.clone()),
    ];
    topic.with(tone, gist, body)
}

fn or_dash(cell: Option<Markup>) -> Markup {
    cell.unwrap_or_else(|| plain("–"))
}

fn feature_row(it: &Feature) -> [Markup; 6] {
    let flag = if it.thin { pill(BAD, "thinly tested") } else { Markup::default() };

    [
        markup!("<b>{}</b> {} {}", it.id, it.title, flag),
        meter(&it.tallies, None),
        or_dash(it.value.map(plain)),
        or_dash(it.at_risk().map(Short).map(plain)),
        or_dash(it.score.map(|_| plain(it.tallies.undetected()))),
        markup!(r#"<span title="{}">{}</span>"#, it.files.join("\n"), it.files.len()),
    ]
}
