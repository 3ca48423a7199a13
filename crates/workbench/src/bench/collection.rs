//! The cells that one command is about, from one folder or from the default two corpora.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use incisor_model::bench::{CellResult, CellVerdict, Origin};
use incisor_model::{Error, Result, tidy_path};
use incisor_scan::Settings;
use incisor_scan::taxonomy::Taxonomy;
use serde_json::json;

use crate::cells::{self, Cell};

const BUILT_IN: &str = "built-in";

pub struct Collection {
    pub(super) root: PathBuf,
    pub(super) taxonomy: Taxonomy,
    /// In the order of the taxonomy's classes.
    pub(super) cells: Vec<Cell>,
    /// The folder of cells, from the root.
    folder: String,
    has_built_in: bool,
}

impl Collection {
    pub const FOLDER: &str = "corpus";

    /// The cells in `named`; without it, those in the project's `corpus/` and the built-in ones.
    pub fn load(root: &Path, named: Option<&Path>, settings: &Settings) -> Result<Self> {
        let taxonomy = settings.read_taxonomy(root)?;
        let folder = named.map_or(root.join(Self::FOLDER), Path::to_owned);
        let is_read = named.is_some() || folder.is_dir();
        let mut cells = if is_read { cells::load(&folder)? } else { Vec::new() };
        if named.is_none() {
            let mut built_in = cells::built_in()?;
            built_in.retain(|it| cells.iter().all(|own| own.canonical.id != it.canonical.id));
            cells.extend(built_in);
        }
        if cells.is_empty() {
            let remedy = "Add one with `incisor cell add`, or name another folder with --corpus.";
            return Err(Error::unmeasured(format!("{}: no cells", folder.display()), remedy));
        }
        cells.sort_by_cached_key(|it| {
            let class = taxonomy.id(&it.canonical.class).to_owned();
            let rank = taxonomy.classes.iter().position(|it| it.id == class);
            (rank.unwrap_or(usize::MAX), class, it.canonical.id.clone())
        });
        let real = folder.canonicalize().unwrap_or(folder);
        let folder = tidy_path(&real.strip_prefix(root).unwrap_or(&real).to_string_lossy());
        Ok(Self { root: root.into(), taxonomy, cells, folder, has_built_in: named.is_none() })
    }

    /// In any letter case, unless that leaves a choice.
    pub fn id(&self, written: &str) -> Result<&str> {
        let (written, ids) = (written.trim(), || self.cells.iter().map(|it| &*it.canonical.id));
        let alike: Vec<_> = ids().filter(|it| it.eq_ignore_ascii_case(written)).collect();
        let only = alike.first().copied().filter(|_| alike.len() == 1);
        ids().find(|&it| it == written).or(only).ok_or_else(|| {
            let remedy =
                "`incisor bench --inventory` lists the cells; --corpus names their folder.";
            Error::input(format!("there is no cell `{written}`"), remedy)
        })
    }

    pub(super) fn corpus_of(&self, id: &str) -> Option<&str> {
        let cell = self.cells.iter().find(|it| it.canonical.id == id)?;
        Some(if cell.built_in { BUILT_IN } else { &self.folder })
    }

    pub(super) fn includes(&self, corpus: &str) -> bool {
        tidy_path(corpus) == self.folder || corpus == BUILT_IN && self.has_built_in
    }

    /// A cell's result before any trial.
    pub(super) fn unmeasured(&self, cell: &Cell) -> CellResult {
        let sides = [&cell.vuln, &cell.safe].map(|side| {
            let hashes = side.iter().map(|(path, bytes)| (path, digest(bytes)));
            hashes.collect::<BTreeMap<_, _>>()
        });
        CellResult {
            id: cell.canonical.id.clone(),
            class: self.taxonomy.id(&cell.canonical.class).into(),
            origin: if cell.is_synthetic() { Origin::Synthetic } else { Origin::Real },
            digest: digest(json!([cell.canonical, sides]).to_string().as_bytes()),
            verdict: CellVerdict::NotMeasured,
            caught_by: Vec::new(),
            trials: Vec::new(),
            undelivered: None,
        }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let classes: BTreeSet<_> = self.cells.iter().map(|it| it.canonical.class.trim()).collect();
        classes.into_iter().filter(|it| self.taxonomy.class(it).is_none()).map(|class| {
            format!("the class `{class}` is not in the taxonomy; add it to detectors/taxonomy.json")
        })
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].into()
}
