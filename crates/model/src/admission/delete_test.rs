//! What the bench would lose without each detector.

use serde::Serialize;

use crate::bench::{Bench, CellResult, CellVerdict, Origin, Trial};

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeleteTest {
    /// Why there are no rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_run: Option<String>,
    pub model_bands_measured: bool,
    pub rows: Vec<Worth>,
    /// The detectors that the bench did not try, as they are now, on any cell of their class.
    pub not_measured: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Worth {
    pub id: String,
    /// The cells that it catches.
    pub catches: Vec<String>,
    /// The real fixes among those that nothing else catches.
    pub lost_real: Vec<String>,
    pub lost_synthetic: Vec<String>,
    /// Whether a model band makes all its catches too. `None` if that was not measured.
    pub adds_nothing: Option<bool>,
}

impl DeleteTest {
    pub fn of<'a>(bench: &Bench, ids: impl Iterator<Item = &'a str>) -> Self {
        let trials = || bench.cells.iter().flat_map(|it| &it.trials);
        let mut test =
            Self { model_bands_measured: trials().any(is_by_a_model), ..Self::default() };
        for id in ids {
            let is_tried = |cell: &&CellResult| {
                let is_own = |it: &Trial| it.detector == id && it.relevant && !it.runs.is_empty();
                cell.trials.iter().any(is_own) || cell.caught_by.iter().any(|it| it == id)
            };
            match &bench.cells.iter().filter(is_tried).collect::<Vec<_>>()[..] {
                [] => test.not_measured.push(id.into()),
                tried => test.rows.push(Worth::of(id, tried)),
            }
        }
        test
    }
}

impl Worth {
    fn of(id: &str, tried: &[&CellResult]) -> Self {
        let caught: Vec<_> =
            tried.iter().filter(|cell| cell.caught_by.iter().any(|it| it == id)).collect();
        let lost = |origin| {
            let alone = caught.iter().filter(|it| it.origin == origin && it.caught_by.len() == 1);
            alone.map(|it| it.id.clone()).collect()
        };
        let by_models = |cell: &CellResult| {
            let rivals = cell.trials.iter().filter(|it| it.detector != id && is_by_a_model(it));
            rivals.map(|it| it.verdict() == CellVerdict::Caught).max()
        };
        let answers: Vec<_> = caught.iter().map(|it| by_models(it)).collect();
        let is_measured =
            !answers.contains(&None) && tried.iter().any(|it| by_models(it).is_some());
        Self {
            id: id.into(),
            catches: caught.iter().map(|it| it.id.clone()).collect(),
            lost_real: lost(Origin::Real),
            lost_synthetic: lost(Origin::Synthetic),
            adds_nothing: match answers.contains(&Some(false)) {
                true => Some(false),
                false => is_measured.then_some(true),
            },
        }
    }
}

fn is_by_a_model(trial: &Trial) -> bool {
    trial.band.needs_model() && !trial.runs.is_empty()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each trial is a detector, with `+` if it catches the cell and `?` if it did not run.
    fn bench(cells: &[&str]) -> Bench {
        let trial = |word: &str| {
            let flags = [json!({"vulnerable": word.ends_with('+'), "safe": false})];
            json!({
                "detector": word.trim_end_matches(['+', '?']), "relevant": true, "rolls": 3,
                "band": if word.starts_with("model") { 1 } else { 3 },
                "runs": if word.ends_with('?') { &[][..] } else { &flags },
            })
        };
        let cell = |(at, trials): (usize, &&str)| {
            let mut cell: CellResult = serde_json::from_value(json!({
                "id": at.to_string(), "class": "S4", "origin": "real", "digest": "",
                "verdict": "missed", "caughtBy": [],
                "trials": trials.split(' ').map(trial).collect::<Vec<_>>(),
            }))
            .unwrap();
            cell.settle();
            cell
        };
        Bench { cells: cells.iter().enumerate().map(cell).collect(), ..Bench::default() }
    }

    #[test]
    fn only_a_catch_that_nothing_else_makes_is_lost_and_only_a_model_that_ran_replaces_a_rule() {
        let bench = bench(&["a+ b model", "a+ b+ model+", "c+ d+ model?", "e? model"]);
        let ids = ["a", "b", "c", "e"].into_iter();
        let test = DeleteTest::of(&bench, ids);
        let rows: Vec<_> =
            test.rows.iter().map(|it| (&*it.id, it.lost_real.join(" "), it.adds_nothing)).collect();
        assert_eq!(
            rows,
            [("a", "0".into(), Some(false)), ("b", "".into(), Some(true)), ("c", "".into(), None)]
        );
        assert_eq!(test.not_measured, ["e"]);
    }
}
