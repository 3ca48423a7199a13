//! Recall, precision and the pair-correct rate, and whether they deserve to be called rates.

use serde::{Deserialize, Serialize};

use super::{CellResult, CellVerdict, Entrant, Flags, Origin, Trial};
use crate::Band;

const FEWEST_CELLS: usize = 3;
const FEWEST_ROLLS: u32 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    #[serde(rename = "rate")]
    Rate,
    #[serde(rename = "point estimate")]
    PointEstimate,
    #[serde(rename = "not measured")]
    NotMeasured,
}

/// One band on the cells of one origin. The ratios are from 0 to 1, over the measured cells.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figure {
    pub origin: Origin,
    pub band: Band,
    /// `None` for all the classes together.
    pub class: Option<String>,
    pub cells: usize,
    pub measured: usize,
    pub caught: usize,
    /// Vulnerable sides that were flagged.
    pub recall: Option<f64>,
    /// Flagged sides that are vulnerable.
    pub precision: Option<f64>,
    /// Cells whose vulnerable side alone was flagged.
    pub pair_correct: Option<f64>,
    pub basis: Basis,
}

impl Figure {
    /// For each origin and band: its classes in the order of `cells`, then their total.
    pub(super) fn all(cells: &[CellResult], detectors: &[Entrant]) -> Vec<Self> {
        let takes_part = |band: &Band| detectors.iter().any(|it| it.band == *band);
        let mut figures = Vec::new();
        for origin in Origin::ALL {
            let cells: Vec<_> = cells.iter().filter(|it| it.origin == origin).collect();
            for band in Band::ALL.into_iter().filter(|it| takes_part(it) && !cells.is_empty()) {
                for class in cells.chunk_by(|a, b| a.class == b.class) {
                    figures.push(Self::of(class, band, Some(class[0].class.clone())));
                }
                figures.push(Self::of(&cells, band, None));
            }
        }
        figures
    }

    fn of(cells: &[&CellResult], band: Band, class: Option<String>) -> Self {
        let verdict = |cell: &CellResult| cell.verdict_of(|it| it.band == band);
        let measured: Vec<Vec<&Trial>> = (cells.iter())
            .filter(|cell| verdict(cell) != CellVerdict::NotMeasured)
            .map(|cell| {
                cell.trials.iter().filter(|it| it.band == band && !it.runs.is_empty()).collect()
            })
            .collect();
        // A cell counts as much as the share of runs of the detector that did so most often.
        let sum = |did: fn(&&Flags) -> bool| {
            let share =
                |it: &&Trial| it.runs.iter().filter(did).count() as f64 / it.runs.len() as f64;
            measured.iter().map(|trials| trials.iter().map(share).fold(0.0, f64::max)).sum::<f64>()
        };
        let (found, alarms) = (sum(|it| it.vulnerable), sum(|it| it.safe));
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let is_rolled = |it: &&Trial| !band.needs_model() || it.rolls >= FEWEST_ROLLS;
        Self {
            origin: cells[0].origin,
            band,
            class,
            cells: cells.len(),
            measured: measured.len(),
            caught: cells.iter().filter(|cell| verdict(cell) == CellVerdict::Caught).count(),
            recall: ratio(found, measured.len() as f64),
            precision: ratio(found, found + alarms),
            pair_correct: ratio(sum(|it| it.vulnerable && !it.safe), measured.len() as f64),
            basis: match measured.len() {
                0 => Basis::NotMeasured,
                FEWEST_CELLS.. if measured.iter().flatten().all(is_rolled) => Basis::Rate,
                _ => Basis::PointEstimate,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each trial is its runs: `c` caught, `b` both sides, `s` the safe side, `-` neither.
    fn cell(origin: Origin, band: Band, trials: &[&str]) -> CellResult {
        let flags = |it| Flags { vulnerable: "cb".contains(it), safe: "bs".contains(it) };
        let trial = |runs: &&str| Trial {
            detector: "d".into(),
            band,
            relevant: true,
            rolls: runs.len() as u32,
            runs: runs.chars().map(flags).collect(),
            reason: None,
            unreliable: runs.is_empty(),
        };
        CellResult {
            id: "cell".into(),
            class: "S1".into(),
            origin,
            digest: String::new(),
            verdict: CellVerdict::NotMeasured,
            caught_by: Vec::new(),
            trials: trials.iter().map(trial).collect(),
            undelivered: None,
        }
    }

    fn entrant(band: Band) -> Entrant {
        Entrant { id: "d".into(), band, class: "S1".into(), digest: String::new() }
    }

    fn total(band: Band, cells: &[&[&str]]) -> Figure {
        let cells: Vec<_> = cells.iter().map(|it| cell(Origin::Real, band, it)).collect();
        Figure::all(&cells, &[entrant(band)]).pop().unwrap()
    }

    #[test]
    fn a_cell_that_a_detector_failed_on_is_neither_a_catch_nor_a_miss() {
        let it = total(Band::Deterministic, &[&["c", ""], &["b"], &["s"], &["-"], &["-", ""], &[]]);
        assert_eq!((it.cells, it.measured, it.caught, it.basis), (6, 4, 1, Basis::Rate));
        assert_eq!([it.recall, it.precision, it.pair_correct], [0.5, 0.5, 0.25].map(Some));
        let it = total(Band::Deterministic, &[&[""]]);
        assert_eq!((it.recall, it.precision, it.basis), (None, None, Basis::NotMeasured));
    }

    #[test]
    fn a_rate_needs_three_measured_cells_and_three_rolls_of_a_model() {
        let basis = |band, cells: [&[&str]; 3]| total(band, &cells).basis;
        assert_eq!(basis(Band::Deterministic, [&["c"], &["c"], &[""]]), Basis::PointEstimate);
        assert_eq!(basis(Band::Generalist, [&["cc"]; 3]), Basis::PointEstimate);
        assert_eq!(basis(Band::Generalist, [&["ccc"]; 3]), Basis::Rate);
    }

    #[test]
    fn one_lucky_run_counts_for_its_share_and_is_no_catch() {
        let it = total(Band::Generalist, &[&["c---"]]);
        assert_eq!((it.caught, it.pair_correct), (0, Some(0.25)));
    }

    #[test]
    fn synthetic_cells_never_join_the_figures_of_real_fixes() {
        let band = Band::Deterministic;
        let cells = [cell(Origin::Synthetic, band, &["c"]), cell(Origin::Real, band, &["-"])];
        for it in Figure::all(&cells, &[entrant(band)]) {
            assert_eq!((it.cells, it.caught), (1, usize::from(it.origin == Origin::Synthetic)));
        }
    }
}
