//! A scan: choose the detectors and the files, run, and account for what did not.

mod edits;

use std::path::{Path, PathBuf};

use incisor_host::Changes;
use incisor_model::{
    DetectorRow, DetectorState, Finding, Result, Scan, ScanStatus, Severity, counted,
};
use incisor_project::Ecosystem;
use serde_json::Value;

use crate::catalog::{catalog, select};
use crate::detect::{may_read, requests_of};
use crate::scope::{self, Scope};
use crate::taxonomy::Taxonomy;
use crate::{Detection, Detector, Extent, Settings, Sources, State, Workers};
use crate::{coverage, fingerprint, secrets, suppression};
pub use edits::Reaction;

pub struct Job<'a> {
    settings: &'a Settings,
    detectors: Vec<Box<dyn Detector>>,
    workers: Workers,
    taxonomy: Taxonomy,
    scope: Scope,
    since: Option<(String, Changes)>,
}

impl<'a> Job<'a> {
    /// `named` holds absolute paths; with none, the whole project is meant.
    pub fn new(
        root: &Path,
        named: &[PathBuf],
        since: Option<&str>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let (detectors, scope) =
            rayon::join(|| catalog(root, settings), || scope::choose(root, named, settings));
        let (detectors, scope) = (select(detectors?, settings)?, scope?);
        let since =
            since.map(|name| Changes::since(root, name).map(|it| (name.into(), it))).transpose()?;
        let taxonomy = settings.read_taxonomy(root)?;
        Ok(Self {
            settings,
            detectors,
            workers: Workers::new(root, settings),
            taxonomy,
            scope,
            since,
        })
    }

    pub fn detectors(&self) -> impl Iterator<Item = &crate::About> {
        self.detectors.iter().map(|detector| detector.about())
    }

    /// Every request that a run would send to a model.
    pub fn requests(&self) -> Vec<Value> {
        requests_of(&self.detectors, &self.changed())
    }

    pub fn run(&self) -> Scan {
        let changed = self.changed();
        let (wide, narrow): (Vec<&dyn Detector>, Vec<_>) =
            self.detectors.iter().map(|it| &**it).partition(|it| it.extent() == Extent::Project);
        let detections = (self.workers.detect(&narrow, &changed).into_iter())
            .chain(self.workers.detect(&wide, &self.scope.sources));
        let (mut findings, mut rows) = (Vec::new(), Vec::new());
        for (detector, mut detection) in narrow.iter().chain(&wide).zip(detections) {
            findings.append(&mut detection.findings);
            rows.push(self.row(*detector, detection));
        }
        rows.sort_by(|a, b| a.id.cmp(&b.id));

        findings.sort_by(|a, b| place(a).cmp(&place(b)));
        findings.dedup();
        secrets::detector::drop_repeats(&mut findings);
        fingerprint::stamp(&mut findings, &changed);
        findings.retain(|it| self.is_recent(it));
        let mut notes = Vec::from_iter(helpers_note(&changed));
        let suppressed = suppression::apply(&mut findings, &changed, &mut notes);

        let at_work: Vec<_> = (self.detectors.iter().zip(&rows))
            .filter(|(_, row)| matches!(row.state, DetectorState::Ran | DetectorState::Unreliable))
            .map(|(detector, _)| &**detector)
            .collect();
        let is_read = |path: &str| {
            at_work
                .iter()
                .any(|it| it.about().files.is_match(path) && may_read(*it, &changed, path))
        };
        let (read, unread): (Vec<_>, Vec<_>) = changed.scope().partition(|it| is_read(it));
        let applies =
            |path: &&String| self.detectors.iter().any(|it| it.about().files.is_match(path));
        let not_covered = coverage::not_covered(&self.taxonomy, &rows, unread.into_iter());
        let mut scan = Scan {
            format_version: Scan::FORMAT_VERSION,
            status: ScanStatus::Unreliable,
            findings,
            unmeasured: self.unmeasured(&rows, !not_covered.files.is_empty()),
            not_covered,
            detectors: rows,
            suppressed,
            baselined: Vec::new(),
            fail_on: self.settings.fail_on.unwrap_or(Severity::Info),
            files_scanned: read.len(),
            files_skipped: self.scope.skipped.iter().filter(applies).count(),
            since: self.since.as_ref().map(|(name, _)| name.clone()),
            notes,
        };
        scan.status = scan.due_status();
        scan
    }

    fn changed(&self) -> Sources {
        let changes = self.since.as_ref().map(|(_, it)| it);
        self.scope.sources.narrowed(|path| changes.is_none_or(|it| it.files.contains_key(path)))
    }

    /// Whether a change since the merge base can have caused it.
    fn is_recent(&self, finding: &Finding) -> bool {
        let Some((_, changes)) = &self.since else { return true };
        let detector = self.detectors.iter().find(|it| it.about().id == finding.id);
        let lines = changes.files.get(&finding.file);
        let last = finding.end_line.unwrap_or(finding.line);
        match detector.map_or(Extent::File, |it| it.extent()) {
            Extent::Lines => lines.is_some_and(|it| it.touch(finding.line, last)),
            // It was shown the changed files alone.
            Extent::File => true,
            Extent::Project => {
                lines.is_some()
                    || finding.steps().iter().any(|it| changes.files.contains_key(&it.file))
            }
        }
    }

    fn row(&self, detector: &dyn Detector, detection: Detection) -> DetectorRow {
        let about = detector.about();
        let (state, reason) = match detection.state {
            State::Ran => (DetectorState::Ran, None),
            State::NotApplicable => {
                let reason = match self.is_idle(detector) {
                    true => "none of its files has changed",
                    false => "no such files are in scope",
                };
                (DetectorState::NotApplicable, Some(reason.to_owned()))
            }
            State::NotConfigured(reason) => (DetectorState::NotConfigured, Some(reason)),
            State::Unreliable(reason) => (DetectorState::Unreliable, Some(reason)),
        };
        DetectorRow {
            id: about.id.clone(),
            state,
            files_scanned: detection.files_scanned,
            reason,
            domain: about.domain.clone(),
            class: about.class.clone(),
            band: about.band,
            notes: detection.notes,
            details: detection.details.into_iter().collect(),
        }
    }

    /// Whether the project has files for it, but none of them has changed.
    fn is_idle(&self, detector: &dyn Detector) -> bool {
        let Some((_, changes)) = &self.since else { return false };
        let files = self.scope.sources.matching(&detector.about().files);
        !files.is_empty() && files.iter().all(|&path| !changes.files.contains_key(path))
    }

    /// `rows` are in the order of the detectors.
    fn unmeasured(&self, rows: &[DetectorRow], has_unread_code: bool) -> Vec<String> {
        let did_its_part = |(detector, row): (&dyn Detector, &DetectorRow)| match row.state {
            DetectorState::Ran | DetectorState::Unreliable => true,
            DetectorState::NotApplicable => self.is_idle(detector),
            DetectorState::NotConfigured => false,
        };
        let pairs = self.detectors.iter().map(|it| &**it).zip(rows);
        let working: Vec<_> = pairs.filter(|&it| did_its_part(it)).map(|(_, row)| row).collect();
        let unreliable = rows.iter().filter(|it| it.state == DetectorState::Unreliable);
        let mut reasons = match &unreliable.map(|it| &*it.id).collect::<Vec<_>>()[..] {
            [] => Vec::new(),
            [one] => vec![format!("the detector {one} is unreliable")],
            several => vec![format!("{} detectors are unreliable", several.len())],
        };
        for band in
            self.settings.bands.iter().filter(|&&it| working.iter().all(|row| row.band != it))
        {
            reasons.push(format!("the {} band was asked for and did not run", band.name()));
        }
        for id in self.settings.only.iter().filter(|&it| working.iter().all(|row| row.id != *it)) {
            reasons.push(format!("the detector {id} was asked for and did not run"));
        }
        reasons
            .extend(self.scope.closed.iter().map(|it| format!("the folder {it} cannot be read")));
        // Any project has some config, so a search of that alone says nothing of its code.
        let reads_config_alone = |row: &&DetectorRow| {
            row.id == secrets::detector::ID && has_unread_code && self.settings.only.is_empty()
        };
        if working.iter().all(reads_config_alone) && reasons.is_empty() {
            let what = if working.is_empty() { "" } else { " on this project's code" };
            reasons.push(format!("no detector ran{what}"));
        }
        reasons
    }
}

fn helpers_note(sources: &Sources) -> Option<String> {
    let is_code = |path: &&str| Ecosystem::of(path).is_some() && sources.is_helper(path);
    let helpers: Vec<_> = sources.scope().filter(is_code).collect();
    Some(format!(
        "{} of scripts, CI and test data, such as {}: not searched for weak settings, as no \
        deployment runs them; name them, or `include` them under [scan]",
        counted(helpers.len() as u64, "file"),
        helpers.first()?
    ))
}

fn place(it: &Finding) -> impl Ord {
    (&it.file, it.line, &it.id, &it.subject, &it.text)
}
