//! What is known of each cell from earlier runs, and the coverage that follows from it.

use std::path::Path;

use incisor_model::Result;
use incisor_model::bench::{
    Bench, CellEntry, CellResult, CellVerdict, ClassEntry, Coverage, Entrant, Inventory, Origin,
    Standing, WeaknessEntry,
};
use incisor_scan::stored::Format;
use incisor_scan::taxonomy::{Class, Weakness};
use incisor_scan::{Detector, Settings, catalog};

use super::collection::{Collection, digest};

const STORED: Format = Format {
    what: "a result of incisor bench",
    remedy: "Run `incisor bench` again.",
    version: Bench::FORMAT_VERSION,
};

/// The project's last result, if it has one.
pub fn read_stored(root: &Path) -> Result<Option<Bench>> {
    let path = root.join(".incisor").join(Bench::FILE);
    path.exists().then(|| STORED.read(&path)).transpose()
}

pub(crate) fn entrants(
    root: &Path,
    settings: &Settings,
    detectors: &[Box<dyn Detector>],
) -> Vec<Entrant> {
    let home = settings.definitions_root.as_deref().unwrap_or(root);
    let entrants = detectors.iter().map(|it| it.about()).map(|about| {
        // A built-in detector has no file, and changes with incisor.
        let definition = std::fs::read(home.join(&about.origin));
        let digest = digest(&definition.unwrap_or_else(|_| env!("CARGO_PKG_VERSION").into()));
        Entrant { id: about.id.clone(), band: about.band, class: about.class.clone(), digest }
    });
    entrants.collect()
}

/// The measurements that still hold: neither their cell nor their detector has changed since.
pub struct Ledger<'a> {
    collection: &'a Collection,
    /// Its cells are the collection's, in the same order.
    pub bench: Bench,
}

impl<'a> Ledger<'a> {
    /// `results` are from the oldest to the newest.
    pub fn new(
        collection: &'a Collection,
        settings: &Settings,
        results: &[&Bench],
    ) -> Result<Self> {
        let mut detectors =
            entrants(&collection.root, settings, &catalog(&collection.root, settings)?);
        detectors.retain(|it| !settings.disabled.contains(&it.id));
        detectors.retain(|it| results.iter().any(|bench| bench.detectors.contains(it)));
        let mut cells: Vec<_> =
            collection.cells.iter().map(|it| collection.unmeasured(it)).collect();
        for cell in &mut cells {
            results.iter().for_each(|bench| take_over(cell, bench, &detectors));
            cell.settle();
        }
        let newest = results.last().map_or_else(Bench::default, |&it| it.clone());
        let bench = Bench { format_version: Bench::FORMAT_VERSION, detectors, cells, ..newest };
        let mut ledger = Self { collection, bench };
        ledger.bench.tally();
        ledger.bench.blind_spots = ledger.inventory().blind_spots;
        Ok(ledger)
    }

    pub fn inventory(&self) -> Inventory {
        let (taxonomy, results) = (&self.collection.taxonomy, &self.bench.cells);
        let mut classes = taxonomy.classes.clone();
        for id in results.iter().map(|it| &it.class) {
            if classes.iter().all(|it| it.id != *id) {
                classes.push(Class { id: id.clone(), ..Class::default() });
            }
        }
        let class = |Class { id, title, cwe, asvs }| {
            let [real, synthetic] = coverage(results.iter().filter(|it| it.class == id));
            ClassEntry {
                id,
                title,
                cwe,
                asvs,
                real,
                synthetic,
                standing: Standing::of(real, synthetic),
            }
        };
        let classes: Vec<_> = classes.into_iter().map(class).collect();
        let top25: Vec<_> = (1..)
            .zip(&taxonomy.top25.weaknesses)
            .map(|(rank, it)| self.weakness(rank, it))
            .collect();

        let blind_classes =
            classes.iter().filter(|it| it.standing.is_blind_spot()).map(|it| it.id.clone());
        let blind_weaknesses = top25.iter().filter(|it| it.standing.is_blind_spot());
        let cells = self.collection.cells.iter().zip(results).map(|(cell, result)| CellEntry {
            id: result.id.clone(),
            class: result.class.clone(),
            band: cell.canonical.band,
            shape: cell.canonical.shape.name().into(),
        });
        // Some classes go by their weakness.
        let mut named = std::collections::HashSet::new();
        Inventory {
            cells: cells.collect(),
            n_cells: results.len(),
            blind_spots: blind_classes
                .chain(blind_weaknesses.map(|it| format!("CWE-{}", it.cwe)))
                .filter(|name| named.insert(name.clone()))
                .collect(),
            classes,
            top25_edition: taxonomy.top25.edition.clone(),
            top25,
        }
    }

    /// A cell stands for the weaknesses that it names, or else for its class's usual one.
    fn weakness(&self, rank: usize, weakness: &Weakness) -> WeaknessEntry {
        let (cwe, taxonomy) = (weakness.cwe, &self.collection.taxonomy);
        let class = taxonomy.class_of_cwe(cwe);
        let cells = self.collection.cells.iter().zip(&self.bench.cells).filter(|(cell, result)| {
            let named = &cell.canonical.cwe;
            named.contains(&cwe)
                || named.is_empty()
                    && class.is_some_and(|it| it.id == result.class && it.cwe[0] == cwe)
        });
        let [real, synthetic] = coverage(cells.map(|(_, result)| result));
        let standing = match Standing::of(real, synthetic) {
            Standing::NoCell if class.is_none() => Standing::NoClass,
            standing => standing,
        };
        let class = class.map(|it| it.id.clone());
        WeaknessEntry { rank, cwe, title: weakness.title.clone(), class, standing }
    }
}

/// A later trial replaces an earlier one, unless its detector was merely not configured.
fn take_over(cell: &mut CellResult, bench: &Bench, current: &[Entrant]) {
    let Some(then) = bench.cells.iter().find(|it| it.digest == cell.digest) else { return };
    let holds = |id: &str| current.iter().any(|it| it.id == id && bench.detectors.contains(it));
    for trial in then.trials.iter().filter(|it| holds(&it.detector)) {
        match cell.trials.iter_mut().find(|it| it.detector == trial.detector) {
            Some(_) if trial.runs.is_empty() && !trial.unreliable => {}
            Some(known) => *known = trial.clone(),
            None => cell.trials.push(trial.clone()),
        }
    }
    cell.undelivered = then.undelivered.clone().or(cell.undelivered.take());
}

/// Of real fixes, and of synthetic cells.
fn coverage<'c>(cells: impl Iterator<Item = &'c CellResult> + Clone) -> [Coverage; 2] {
    Origin::ALL.map(|origin| {
        let verdicts = || cells.clone().filter(|it| it.origin == origin).map(|it| it.verdict);
        Coverage {
            cells: verdicts().count(),
            measured: verdicts().filter(|&it| it != CellVerdict::NotMeasured).count(),
            caught: verdicts().filter(|&it| it == CellVerdict::Caught).count(),
        }
    })
}
