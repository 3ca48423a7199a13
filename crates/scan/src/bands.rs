//! The generalist and orchestrated bands: a model reads each file, alone or with what it imports.

pub(crate) mod exhibit;
pub(crate) mod listing;
pub(crate) mod plan;
mod prompt;
pub(crate) mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use incisor_model::{Band, Finding, Step, counted};
use serde_json::Value;

use crate::client::{Client, Fault, Phase, Prompt};
use crate::taxonomy::Taxonomy;
use crate::{About, Detection, Detector, Sources, State};
use exhibit::Exhibit;
use incisor_project::graph::Graph;
use listing::{Excerpt, Listings};
use plan::{Imports, LEAST_ROOM, Task};
use prompt::Reply;
use tally::Tally;

pub(crate) const NO_MODEL: &str = "no model is configured; add [model] to incisor.toml";
/// The bytes of a prompt that are neither instructions nor code.
pub(crate) const QUESTION: usize = 400;

/// Whether a request that has been divided `halvings` times is divided again.
pub(crate) fn may_divide(fault: &Fault, halvings: u32) -> bool {
    // A model that never ends its reply costs the whole limit each time.
    fault.is_of_size() && halvings < if *fault == Fault::CutOff { 4 } else { 12 }
}

/// What every detector that asks a model needs.
#[derive(Clone)]
pub(crate) struct Settings {
    pub client: Arc<Client>,
    pub first_roll: u32,
    rolls: u32,
    taxonomy: Arc<Taxonomy>,
    depth: usize,
    aliases: Vec<(String, String)>,
}

impl Settings {
    pub fn of(scan: &crate::Settings) -> Self {
        Self {
            client: Arc::clone(&scan.client),
            first_roll: scan.first_roll,
            rolls: scan.rolls(),
            taxonomy: Arc::clone(&scan.taxonomy),
            depth: scan.depth.unwrap_or(2),
            aliases: scan.aliases.clone(),
        }
    }

    pub fn imports<'a>(&self, sources: &'a Sources) -> Imports<'a> {
        Imports {
            graph: Graph::new(sources, &self.aliases),
            depth: self.depth,
            is_excerpt: sources.is_excerpt(),
        }
    }

    /// The bytes left for code in a prompt with these instructions.
    pub fn room(&self, phase: Phase, instructions: usize) -> usize {
        self.client.room(phase).saturating_sub(instructions + QUESTION).max(LEAST_ROOM)
    }
}

pub(crate) struct Review {
    about: About,
    phase: Phase,
    rolls: u32,
    system: String,
    settings: Settings,
}

impl Review {
    /// `band` is one of the two that need a model. `brief` replaces the broad security review.
    pub fn new(band: Band, about: About, brief: Option<&str>, settings: &crate::Settings) -> Self {
        let settings = Settings::of(settings);
        let (phase, rolls) = match band {
            Band::Orchestrated => (Phase::Orchestrated, settings.rolls),
            _ => (Phase::Generalist, 1),
        };
        let system = prompt::system(&about, &settings.taxonomy, brief, band == Band::Orchestrated);
        Self { about: About { band, ..about }, phase, rolls, system, settings }
    }

    /// The requests, how many files they cover, and what they lack.
    fn plan(&self, sources: &Sources, listings: &Listings) -> (Vec<Task>, usize, Vec<String>) {
        let room = self.settings.room(self.phase, self.system.len());
        let imports = (self.phase == Phase::Orchestrated).then(|| self.settings.imports(sources));
        let (mut tasks, mut files, mut gaps) = (Vec::new(), 0, Vec::new());
        for file in sources.matching(&self.about.files) {
            let Ok(code) = listings.get(file).map_err(|why| gaps.push(why)) else { continue };
            files += 1;
            match &imports {
                _ if code.rows().iter().all(|row| row.text.trim().is_empty()) => {}
                None => tasks.extend(code.split(room).into_iter().map(Task::alone)),
                Some(imports) => {
                    for part in code.split(room / 2) {
                        let definitions = imports.of(&part, listings, &mut gaps);
                        tasks.extend(Task::paged(&part, &definitions, room));
                    }
                }
            }
        }
        (tasks, files, BTreeSet::from_iter(gaps).into_iter().collect())
    }

    fn prompt(&self, task: &Task, exhibit: &Exhibit) -> Prompt {
        Prompt {
            phase: self.phase,
            files: exhibit.files(),
            system: self.system.clone(),
            user: task.question(exhibit),
            schema: prompt::schema(&self.about, &self.settings.taxonomy),
            is_repeated: self.rolls > 1,
        }
    }

    /// A result for each of the rolls, or several if the request had to be divided. They go one
    /// after another, since a server caches a prompt only once it has begun to answer it.
    fn ask(
        &self,
        task: &Task,
        rolls: Range<u32>,
        needs: &dyn Fn(&Excerpt) -> Vec<Excerpt>,
        halvings: u32,
    ) -> Vec<(u32, Result<Reply, Fault>)> {
        let exhibit = task.exhibit();
        let (file, line) = (task.code.listing.file.clone(), task.code.lines().0);
        let reviewed = Step { file, line, text: "uses it".into() };
        let read = |reply: &Value| {
            prompt::read(reply, &self.about, &self.settings.taxonomy, &exhibit, &reviewed)
        };
        let (prompt, mut results) = (self.prompt(task, &exhibit), Vec::new());
        for roll in rolls.clone() {
            let result = self.settings.client.ask(&prompt, self.settings.first_roll + roll, read);
            if let Err(fault) = &result
                && may_divide(fault, halvings)
                && let Some(parts) = task.smaller(fault, self.system.len() + QUESTION, needs)
            {
                let rest = |part| self.ask(part, roll..rolls.end, needs, halvings + 1);
                results.extend(parts.iter().flat_map(rest));
                break;
            }
            results.push((roll, result));
        }
        results
    }

    /// One finding for each place and class, in the words of the roll that rated it worst.
    fn unite(&self, mut found: Vec<(u32, Finding)>) -> Vec<Finding> {
        found.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.severity));
        let mut united = BTreeMap::new();
        for (roll, finding) in found {
            let place = (finding.file.clone(), finding.line, finding.class.clone());
            united.entry(place).or_insert((finding, BTreeSet::new())).1.insert(roll);
        }
        let is_rolled = self.phase == Phase::Orchestrated;
        let with_rolls = |(finding, rolls): (Finding, BTreeSet<u32>)| Finding {
            rolls_found: is_rolled.then_some(rolls.len() as u32),
            ..finding
        };
        united.into_values().map(with_rolls).collect()
    }
}

impl Detector for Review {
    fn about(&self) -> &About {
        &self.about
    }

    fn requests(&self, sources: &Sources) -> Vec<Value> {
        let client = &self.settings.client;
        let (tasks, _, gaps) = self.plan(sources, &Listings::new(sources, client));
        let describe = |task: &Task| {
            let prompt = self.prompt(task, &task.exhibit());
            let is_here = |gap: &&String| {
                prompt.files.iter().any(|file| gap.starts_with(&format!("{file}:")))
            };
            let mut request = client.describe(&prompt, self.rolls);
            if let missing @ [_, ..] = &gaps.iter().filter(is_here).cloned().collect::<Vec<_>>()[..]
            {
                request["missing"] = missing.into();
            }
            request
        };
        tasks.iter().map(describe).collect()
    }

    fn run(&self, sources: &Sources) -> Detection {
        let client = &self.settings.client;
        if sources.matching(&self.about.files).is_empty() {
            return Detection::new(State::NotApplicable);
        } else if !client.serves(self.phase) {
            return Detection::new(State::NotConfigured(NO_MODEL.into()));
        }
        let listings = Listings::new(sources, client);
        let (tasks, files, gaps) = self.plan(sources, &listings);
        let imports = (self.phase == Phase::Orchestrated).then(|| self.settings.imports(sources));
        let needs = |code: &Excerpt| {
            imports.iter().flat_map(|all| all.of(code, &listings, &mut Vec::new())).collect()
        };
        let results = client.each(&tasks, |task| self.ask(task, 0..self.rolls, &needs, 0));

        let (mut tally, mut found, mut dropped) = (Tally::default(), Vec::new(), 0);
        for (task, results) in tasks.iter().zip(results) {
            for (roll, result) in results {
                let Some(reply) = tally.count(&task.code.listing.file, result) else { continue };
                found.extend(reply.findings.into_iter().map(|finding| (roll, finding)));
                dropped += reply.dropped;
            }
        }
        let Tally { asked, failed, .. } = tally;
        let summary = (failed > 0).then(|| format!("{failed} of {asked} requests failed"));
        let faults: Vec<_> = summary.into_iter().chain(tally.causes()).chain(gaps).collect();
        let mut detection = Detection::new(State::after(&faults));
        detection.files_scanned = files - tally.failed_files().len();
        detection.findings = self.unite(found);
        let outcome = match () {
            _ if files == 0 => "nothing-searched",
            _ if failed > 0 && failed == asked => "all-failed",
            _ if !faults.is_empty() => "partial",
            _ => "complete",
        };
        detection.details.insert("outcome".into(), outcome.into());
        detection.details.extend(counts([
            ("rolls", self.rolls as usize),
            ("requests", asked),
            ("failedRequests", failed),
            ("droppedFindings", dropped),
            ("secretsScrubbed", listings.secrets_scrubbed()),
        ]));
        if dropped > 0 {
            let count = counted(dropped as u64, "finding");
            detection.notes.push(format!("dropped {count} that described no line that was sent"));
        }
        detection
    }
}

pub(crate) fn counts<const N: usize>(
    named: [(&str, usize); N],
) -> impl Iterator<Item = (String, Value)> {
    named.into_iter().map(|(name, count)| (name.into(), count.into()))
}
