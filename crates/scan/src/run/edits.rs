//! What a scan would newly report if some files were edited. Nothing is written to the project.

use std::collections::{BTreeMap, HashMap, HashSet};

use incisor_model::{FileEdit, Finding};
use rayon::prelude::*;

use super::{Job, place};
use crate::{Detector, Extent, Sources, State, fingerprint, suppression};

/// How the detectors answer one set of edits.
#[derive(Debug, Clone, Default)]
pub struct Reaction {
    /// Those that would fail a scan.
    pub findings: Vec<Finding>,
    /// Each detector that reads an edited file, with the worse of its states before and after.
    pub states: BTreeMap<String, State>,
}

impl Job<'_> {
    /// For each set of edits, the findings that the unedited text lacks.
    pub fn reactions(&self, edits: &[Vec<FileEdit>]) -> Vec<Reaction> {
        let paths = |edits: &[FileEdit]| edits.iter().map(|it| it.path.clone()).collect::<Vec<_>>();
        let distinct: HashMap<_, _> = edits.iter().map(|it| (paths(it), it)).collect();
        let before: HashMap<_, _> = distinct
            .into_par_iter()
            .map(|(key, it)| (key, self.react(it, |it| &it.before)))
            .collect();
        let reaction = |edits: &Vec<FileEdit>| {
            difference(&before[&paths(edits)], self.react(edits, |it| &it.after))
        };
        edits.par_iter().map(reaction).collect()
    }

    /// Even the unedited side is an overlay, so that a command gets a copy to run in.
    fn react(&self, edits: &[FileEdit], side: fn(&FileEdit) -> &String) -> Reaction {
        let whole = &self.scope.sources;
        let is_edited = |path: &str| edits.iter().any(|it| it.path == path);
        let overlay = |sources: Sources, edit: &FileEdit| sources.with_text(&edit.path, side(edit));
        // A file that the edit brings back is in scope; one that a scan leaves out stays out.
        let is_scanned = |path: &str| whole.in_scope(path) || !whole.has(path);
        let wide = edits.iter().fold(whole.clone(), overlay).narrowed(is_scanned);
        let narrow = wide.narrowed(is_edited);
        let readers = self.detectors.iter().map(|it| &**it);
        let (far, near): (Vec<&dyn Detector>, Vec<_>) = readers
            .filter(|it| !narrow.matching(&it.about().files).is_empty())
            .partition(|it| it.extent() == Extent::Project);

        let mut reaction = Reaction::default();
        if incisor_host::interrupt::requested() {
            let state = State::Unreliable("it was interrupted".into());
            reaction.states.extend(near.iter().chain(&far).map(|it| (id(it), state.clone())));
            return reaction;
        }
        let detections =
            self.workers.detect(&near, &narrow).into_iter().chain(self.workers.detect(&far, &wide));
        for (detector, detection) in near.iter().chain(&far).zip(detections) {
            let is_asked_for = self.settings.bands.contains(&detector.about().band);
            let state = match detection.state {
                State::NotConfigured(why)
                    if is_asked_for && detector.about().band.needs_model() =>
                {
                    State::Unreliable(why)
                }
                state => state,
            };
            reaction.states.insert(id(detector), state);
            reaction.findings.extend(detection.findings);
        }
        let findings = &mut reaction.findings;
        findings.sort_by(|a, b| place(a).cmp(&place(b)));
        findings.dedup();
        fingerprint::stamp(findings, &wide);
        suppression::apply(findings, &wide, &mut Vec::new());
        let least = self.settings.fail_on;
        findings.retain(|it| !it.unverified && least.is_none_or(|least| it.severity >= least));
        reaction
    }
}

fn id(detector: &&dyn Detector) -> String {
    detector.about().id.clone()
}

/// An edit changes the fingerprint of an old finding on its line, so a finding is new only if
/// its rule also has more findings in that file than it had.
fn difference(before: &Reaction, mut after: Reaction) -> Reaction {
    let rule =
        |it: &Finding| (it.id.clone(), it.subject.clone(), it.class.clone(), it.file.clone());
    let mut gain: HashMap<_, isize> = HashMap::new();
    for (findings, step) in [(&before.findings, -1), (&after.findings, 1)] {
        findings.iter().for_each(|it| *gain.entry(rule(it)).or_default() += step);
    }
    let known: HashSet<_> = before.findings.iter().map(|it| &it.fingerprint).collect();
    // Without a sound run on the unedited text, nobody knows what that text lacks.
    let doubted: BTreeMap<_, _> =
        before.states.iter().filter(|(_, it)| matches!(it, State::Unreliable(_))).collect();
    after.findings.retain(|it| {
        gain[&rule(it)] > 0 && !known.contains(&it.fingerprint) && !doubted.contains_key(&it.id)
    });
    after.states.extend(doubted.into_iter().map(|(id, state)| (id.clone(), state.clone())));
    after
}
