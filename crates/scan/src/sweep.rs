//! Runs a category: patterns sweep the project for candidates, and a model verifies them.

mod candidates;
mod evidence;
mod survey;
mod verify;

use std::any::Any;

use incisor_model::{Finding, counted};
use serde_json::Value;

use crate::bands::listing::Listings;
use crate::bands::plan::LEAST_ROOM;
use crate::bands::tally::Tally;
use crate::bands::{NO_MODEL, QUESTION, Settings, counts, may_divide};
use crate::category::{Category, Seed};
use crate::client::{Fault, Phase, one_line};
use crate::{About, Detection, Detector, Sources, State};
use candidates::Candidate;
use evidence::Evidence;
use verify::{Assessment, Assessments};

/// What naming one candidate adds to a prompt, beside its path.
const PLACE_OVERHEAD: usize = 24;

pub(crate) struct Sweep {
    category: Category,
    system: String,
    settings: Settings,
}

/// A file with its text.
struct Searched<'a> {
    path: &'a str,
    text: &'a str,
}

/// All that a model is told of a category.
fn rule(category: &Category) -> String {
    let [report, skip] = [&category.guide.report_when, &category.guide.skip_when]
        .map(|line| line.as_deref().unwrap_or_default());
    format!("{}\nReport when: {report}\nSkip when: {skip}", category.title)
}

impl Sweep {
    pub fn new(category: Category, settings: &crate::Settings) -> Self {
        Self { system: verify::system(&category), category, settings: Settings::of(settings) }
    }

    /// The files in scope that can be read, and why the others cannot.
    fn files<'a>(&self, sources: &'a Sources) -> (Vec<Searched<'a>>, Vec<String>) {
        let mut unreadable = Vec::new();
        let read = |path| {
            let text = sources.text(path).map_err(|why| unreadable.push(why)).ok()?;
            Some(Searched { path, text })
        };
        let files = sources.matching(&self.about().files).into_iter().filter_map(read).collect();
        (files, unreadable)
    }

    /// The patterns that the model adds. `notes` learns if there are none, and why.
    fn survey(
        &self,
        seeds: &[Seed],
        files: &[Searched],
        listings: &Listings,
        notes: &mut Vec<String>,
    ) -> Vec<Seed> {
        let ask = |room| {
            let prompt =
                survey::prompt(&self.category, seeds, files, listings, &self.settings, room);
            let read = |reply: &Value| survey::read(reply, files);
            (self.settings.client.ask(&prompt, self.settings.first_roll, read), prompt.system.len())
        };
        let result = match ask(survey::MOST_BYTES) {
            (Err(fault @ (Fault::TooLong | Fault::Truncated(_))), instructions) => {
                ask(fault.room(instructions + QUESTION).unwrap_or(LEAST_ROOM)).0
            }
            (result, _) => result,
        };
        let (added, why) = match result {
            Ok((added, refused)) => {
                notes.extend(
                    refused.iter().map(|why| format!("dropped a pattern of the model's: {why}")),
                );
                (added, "the model added no pattern".to_owned())
            }
            Err(fault) => (Vec::new(), fault.to_string()),
        };
        notes.extend(added.is_empty().then(|| format!("swept with the seeds alone: {why}")));
        added
    }

    fn batches(
        &self,
        files: &[Searched],
        seeds: &[Seed],
        listings: &Listings,
    ) -> Vec<Vec<Candidate>> {
        let found = candidates::find(files, seeds, listings);
        let (mut pending, mut fitting) = (candidates::batches(found, Candidate::file), Vec::new());
        pending.reverse();
        while let Some(mut batch) = pending.pop() {
            if batch.len() > 1 && Evidence::essential(&batch).size() > self.room(&batch) {
                pending.extend([batch.split_off(batch.len() / 2), batch]);
            } else {
                fitting.push(batch);
            }
        }
        fitting
    }

    fn room(&self, batch: &[Candidate]) -> usize {
        let places: usize = batch.iter().map(|it| it.file().len() + PLACE_OVERHEAD).sum();
        self.settings.room(Phase::Verify, self.system.len() + places)
    }

    /// Each part into which the batch had to be divided, with its verdicts.
    fn verify<'b>(
        &self,
        batch: &'b [Candidate],
        evidence: &Evidence,
        room: usize,
        halvings: u32,
    ) -> Vec<(&'b [Candidate], Result<Assessments, Fault>)> {
        let exhibit = evidence.gather(batch, room);
        let prompt = verify::prompt(&self.system, batch, &exhibit);
        let read = |reply: &Value| verify::read(reply, batch, &exhibit);
        let result = self.settings.client.ask(&prompt, self.settings.first_roll, read);
        let Some(fault) = result.as_ref().err().filter(|fault| may_divide(fault, halvings)) else {
            return vec![(batch, result)];
        };
        // A lone candidate can still do with less of the code round it.
        let has_spare = exhibit.size() > Evidence::essential(batch).size();
        if batch.len() == 1 && (*fault == Fault::CutOff || !has_spare) {
            return vec![(batch, result)];
        }
        let room = fault.room(self.system.len() + QUESTION).unwrap_or(room).min(exhibit.size() / 2);
        let halves = batch.chunks(batch.len().div_ceil(2));
        halves.flat_map(|half| self.verify(half, evidence, room, halvings + 1)).collect()
    }

    fn finding(&self, candidate: &Candidate, verdict: Assessment) -> Option<Finding> {
        let (title, code) = (&self.category.title, one_line(candidate.text()));
        let (text, unverified) = match verdict {
            Assessment::Refuted => return None,
            Assessment::Open(why) => (format!("{title}, unverified: `{code}`: {why}"), true),
            Assessment::Confirmed(why) => (format!("{title}: {why}"), false),
        };
        Some(Finding { unverified, ..self.about().finding(candidate.file(), candidate.line, text) })
    }
}

impl dyn Detector {
    /// The category that it runs, if it is a sweep.
    pub fn category(&self) -> Option<&Category> {
        (self as &dyn Any).downcast_ref::<Sweep>().map(|sweep| &sweep.category)
    }
}

impl Detector for Sweep {
    fn about(&self) -> &About {
        &self.category.about
    }

    /// Patterns that the first look adds would bring more candidates than these.
    fn requests(&self, sources: &Sources) -> Vec<Value> {
        let client = &self.settings.client;
        let listings = Listings::new(sources, client);
        let (files, _) = self.files(sources);
        let (false, Ok(seeds)) = (files.is_empty(), self.category.seeds()) else {
            return Vec::new();
        };
        let first_look = survey::prompt(
            &self.category,
            &seeds,
            &files,
            &listings,
            &self.settings,
            survey::MOST_BYTES,
        );
        let evidence = Evidence {
            files: &files,
            listings: &listings,
            imports: self.settings.imports(sources),
        };
        let batches = self.batches(&files, &seeds, &listings).into_iter().map(|batch| {
            verify::prompt(&self.system, &batch, &evidence.gather(&batch, self.room(&batch)))
        });
        [first_look].into_iter().chain(batches).map(|it| client.describe(&it, 1)).collect()
    }

    fn run(&self, sources: &Sources) -> Detection {
        let client = &self.settings.client;
        let ended = |outcome: &str, faults: &[String]| {
            let mut detection = Detection::new(State::after(faults));
            detection.details.insert("outcome".into(), outcome.into());
            detection
        };
        let idle = match sources.matching(&self.about().files).is_empty() {
            true => Some(State::NotApplicable),
            false => (!client.serves(Phase::Verify)).then(|| State::NotConfigured(NO_MODEL.into())),
        };
        // Ours are tested, and so need not be compiled for nothing.
        let is_needless = idle.is_some() && self.category.is_built_in;
        let seeds = match (if is_needless { Ok(Vec::new()) } else { self.category.seeds() }, idle) {
            (Err(problems), _) => return ended("invalid-definition", &problems),
            (_, Some(state)) => return Detection::new(state),
            (Ok(seeds), None) => seeds,
        };
        let listings = Listings::new(sources, client);
        let (files, unreadable) = self.files(sources);
        if files.is_empty() {
            return ended("nothing-searched", &unreadable);
        }
        let mut notes = Vec::new();
        let added = self.survey(&seeds, &files, &listings, &mut notes);
        let batches = self.batches(&files, &[&seeds[..], &added].concat(), &listings);
        let evidence = Evidence {
            files: &files,
            listings: &listings,
            imports: self.settings.imports(sources),
        };
        let results =
            client.each(&batches, |batch| self.verify(batch, &evidence, self.room(batch), 0));

        let (mut tally, mut findings, mut dropped) = (Tally::default(), Vec::new(), 0);
        for (batch, result) in results.into_iter().flatten() {
            let verdicts = tally.count(batch[0].file(), result).unwrap_or_else(|| Assessments {
                each: vec![Assessment::Open("the request failed".into()); batch.len()],
                dropped: 0,
            });
            dropped += verdicts.dropped;
            findings.extend(
                batch
                    .iter()
                    .zip(verdicts.each)
                    .filter_map(|(it, verdict)| self.finding(it, verdict)),
            );
        }
        let candidates: usize = batches.iter().map(Vec::len).sum();
        let unverified = findings.iter().filter(|it| it.unverified).count();
        let summary =
            (unverified > 0).then(|| format!("{unverified} of {candidates} candidates unverified"));
        let faults: Vec<_> = summary.into_iter().chain(tally.causes()).chain(unreadable).collect();
        let outcome = match () {
            _ if candidates > 0 && unverified == candidates => "all-failed",
            _ if !faults.is_empty() => "partial",
            _ if candidates == 0 => "no-candidates",
            _ if findings.is_empty() => "all-refuted",
            _ => "confirmed",
        };
        let mut detection = ended(outcome, &faults);
        detection.details.extend(counts([
            ("candidates", candidates),
            ("confirmed", findings.len() - unverified),
            ("refuted", candidates - findings.len()),
            ("unverified", unverified),
            ("droppedVerdicts", dropped),
            ("secretsScrubbed", listings.secrets_scrubbed()),
        ]));
        detection.details.insert("seedsOnly".into(), added.is_empty().into());
        detection
            .details
            .insert("addedPatterns".into(), added.iter().map(|it| &*it.pattern).collect());
        if outcome == "all-refuted" {
            notes.push(format!("the model refuted {}", counted(candidates as u64, "candidate")));
        }
        Detection { files_scanned: files.len(), findings, notes, ..detection }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::client::{self, Client, Endpoint, Limits, Model};

    #[test]
    fn a_category_that_could_read_none_of_its_files_is_not_clean() {
        let root = tempfile::tempdir().unwrap();
        let endpoint = Endpoint::Command(vec!["false".into()]);
        let model = Model { endpoint, limits: Limits::default(), temperature: None };
        let models =
            client::Settings { models: [(Phase::Verify, model)].into(), ..Default::default() };
        let client = Arc::new(Client::new(models, root.path()));
        let settings = crate::Settings { client, ..Default::default() };
        let sweep = Sweep::new(crate::category::built_in().remove(0), &settings);

        let detection =
            sweep.run(&Sources::new(root.path(), Vec::new(), ["gone.py".into()].into()));
        assert!(matches!(&detection.state, State::Unreliable(why) if why.starts_with("gone.py")));
        assert_eq!(detection.details["outcome"], "nothing-searched");
    }
}
