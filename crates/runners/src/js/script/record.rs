//! Runs the `test` scripts with their runners held back, and keeps how each would have started.

use std::path::{Path, PathBuf};

use incisor_host::{Deadline, Workspace};
use incisor_model::Observation;
use incisor_protocol::{Step, Target};

use super::pass::{note, passes};
use super::step::Part;
use super::watch::Order;
use super::{Call, Scripts};

/// What a build writes. An earlier runner does not mind if it is there already.
const BUILT_ENDINGS: [&str; 9] =
    ["js", "mjs", "cjs", "ts", "mts", "cts", "map", "tsbuildinfo", "log"];
const BUILT_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "node_modules", ".nx", ".wireit"];

#[derive(Default)]
pub(super) struct Recording {
    pub calls: Vec<Call>,
    /// What was seen of a script that failed.
    pub failure: Option<Observation>,
    /// Why a runner cannot be started later as it was then.
    pub obstacle: Option<String>,
    /// Some step reads the mutated files and writes nothing, so it may be a test of their text.
    pub checks_source: bool,
    /// The files that the steps read, from the tree's root. `None` if a build's caches may hide some.
    pub reads: Option<Vec<String>>,
}

impl Scripts<'_> {
    /// Leaves the copy as the last runner would have found it.
    pub(super) fn record(&self, copy: &mut Workspace, targets: &[Target<'_>]) -> Step<Recording> {
        let deadline = &Deadline::after(self.project.options.baseline_timeout);
        let place =
            |it: &Target| copy.name_of(&copy.locate(&self.project.root.join(&it.file.path)));
        let sources: Vec<String> = targets
            .chunk_by(|a, b| a.file.path == b.file.path)
            .filter_map(|it| place(&it[0]))
            .collect();
        copy.settle()?;
        copy.forget_opened();
        let mut state = State {
            sources,
            recording: Recording { reads: Some(Vec::new()), ..Recording::default() },
            ..State::default()
        };
        let mut visited = Vec::new();
        for script in &self.scripts {
            if visited.contains(&script.dir) {
                continue;
            }
            let (pass, launch) = self.pass(script, &copy.launcher(), &[], deadline, true);
            let seen = pass.run(launch, |start, part| {
                state.is_excused |= matches!(part, Part::Orchestrator | Part::Coverage);
                if matches!(part, Part::Builder(_) | Part::Orchestrator) {
                    state.recording.reads = None;
                }
                let Some(call) = self.call(&pass.copy, start, part) else { return Ok(None) };
                visited.push(call.dir.clone());
                if self.takes_part(&call) {
                    note(&self.findings.ran, &call.name);
                    state.take_stock(copy)?;
                    state.recording.calls.push(call);
                }
                Ok(Some(Order::Exit(0)))
            })?;
            if !passes(&seen) {
                state.recording.failure = Some(seen);
                break;
            }
        }
        let has_written = !copy.written().is_empty();
        state.note_reads(copy, has_written);
        copy.restore()?;
        Ok(state.recording)
    }
}

#[derive(Default)]
struct State {
    recording: Recording,
    /// The mutated files, from the tree's root.
    sources: Vec<String>,
    /// A program runs that reads every file for ends of its own.
    is_excused: bool,
}

impl State {
    /// Keeps what the steps since the last runner have written.
    fn take_stock(&mut self, copy: &mut Workspace) -> Step<()> {
        let written = copy.written();
        self.note_reads(copy, !written.is_empty());
        if !written.is_empty() {
            self.recording.reads = None;
        }
        let earlier: Vec<PathBuf> =
            self.recording.calls.iter().map(|it| copy.on_disk(&it.dir)).collect();
        let concerns = |path: &&PathBuf| {
            let beside = |dir: &PathBuf| path.parent().is_some_and(|it| dir.starts_with(it));
            earlier.iter().any(|dir| path.strip_prefix(dir).map_or(beside(dir), |it| !is_built(it)))
        };
        if let Some(name) = written.iter().find(concerns).and_then(|it| copy.name_of(it)) {
            self.recording.obstacle =
                Some(format!("the script changes {name} between its runners"));
        }
        copy.settle()?;
        copy.forget_opened();
        Ok(())
    }

    fn note_reads(&mut self, copy: &mut Workspace, has_written: bool) {
        let opened = copy.take_opened();
        let reads_source = opened.iter().flatten().any(|it| self.sources.contains(it));
        self.recording.checks_source |= reads_source && !has_written && !self.is_excused;
        self.recording.reads =
            self.recording.reads.take().zip(opened).map(|(a, b)| [a, b].concat());
    }
}

fn is_built(path: &Path) -> bool {
    path.extension().is_some_and(|end| BUILT_ENDINGS.iter().any(|it| end == *it))
        || path.iter().any(|part| BUILT_FOLDERS.iter().any(|it| part == *it))
}
