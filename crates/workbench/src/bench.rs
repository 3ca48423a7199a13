//! Measures detectors on the cells of a corpus.

mod baseline;
mod blind;
mod collection;
mod delivery;
mod findings;
mod judge;
mod ledger;
mod trials;

use incisor_model::bench::{Bench, CellResult, CellVerdict};
use incisor_model::{Band, Result, counted};
use incisor_scan::{Detector, Settings, catalog, requests_of, select};
use serde_json::Value;

pub use baseline::Baseline;
use blind::Disguise;
pub use collection::Collection;
pub use findings::score_findings;
pub(crate) use ledger::entrants;
pub use ledger::{Ledger, read_stored};

pub struct Job<'a> {
    collection: &'a Collection,
    settings: Settings,
    detectors: Vec<Box<dyn Detector>>,
    /// One for each cell.
    disguises: Vec<Disguise<'a>>,
}

impl<'a> Job<'a> {
    pub fn new(collection: &'a Collection, settings: &Settings) -> Result<Self> {
        let settings = settings.clone();
        let detectors = select(catalog(&collection.root, &settings)?, &settings)?;
        let disguises = collection.cells.iter().map(Disguise::of).collect();
        Ok(Self { collection, settings, detectors, disguises })
    }

    /// Every request that a run would send to a model, in an order that tells nothing.
    pub fn requests(&self) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for (cell, side) in blind::shuffled(&self.disguises) {
            all.extend(requests_of(&self.detectors, &self.disguises[cell].lay_out(side)?.sources));
        }
        Ok(all)
    }

    /// `required` holds the ids of cells that must be caught.
    pub fn run(&self, required: &[String]) -> Result<Bench> {
        let (collection, mut cells) = (self.collection, Vec::new());
        let trials = trials::run(self)?;
        let undelivered = self
            .settings
            .client
            .each(&self.disguises, |it| delivery::gaps(it, &self.detectors, &collection.taxonomy));
        for ((cell, trials), undelivered) in collection.cells.iter().zip(trials).zip(undelivered) {
            let unmeasured = collection.unmeasured(cell);
            let mut result = CellResult { trials, undelivered: undelivered?, ..unmeasured };
            result.settle();
            cells.push(result);
        }
        let detectors = ledger::entrants(&collection.root, &self.settings, &self.detectors);
        let mut bench = Bench {
            format_version: Bench::FORMAT_VERSION,
            unmeasured: self.unmeasured(&cells),
            notes: self.disguises.iter().filter_map(Disguise::leak).collect(),
            detectors,
            cells,
            ..Bench::default()
        };
        bench.tally();
        bench.notes.extend(collection.notes());
        bench.require(required);
        Ok(bench)
    }

    fn unmeasured(&self, cells: &[CellResult]) -> Vec<String> {
        let trials = || cells.iter().flat_map(|it| &it.trials);
        let mut reasons = Vec::new();
        for id in self.detectors.iter().map(|it| &it.about().id) {
            let own = || trials().filter(|it| it.detector == *id);
            let failures = own().filter(|it| it.unreliable && it.relevant).count() as u64;
            if failures > 0 {
                reasons.push(format!("{id} was unreliable on {}", counted(failures, "cell")));
            } else if self.settings.only.contains(id) && own().all(|it| it.runs.is_empty()) {
                reasons.push(format!("the detector {id} was asked for and did not run"));
            }
        }
        let has_measured = |band: Band| {
            cells
                .iter()
                .any(|cell| cell.verdict_of(|it| it.band == band) != CellVerdict::NotMeasured)
        };
        for band in self.settings.bands.iter().filter(|&&it| !has_measured(it)) {
            reasons.push(format!("the {} band was asked for and measured no cell", band.name()));
        }
        if reasons.is_empty() && cells.iter().all(|it| it.verdict == CellVerdict::NotMeasured) {
            reasons.push("no cell was measured".into());
        }
        reasons
    }
}
