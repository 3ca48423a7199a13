//! Says why a mutant survived, from what the baseline saw of it and from what its text tells.

use std::collections::{HashMap, HashSet};

use incisor_model::{Act, Clue, Observation, Operand, Plain, Seen, Sighting, Switch, Why};

use crate::Job;
use crate::baseline::Baseline;
use crate::coverage::{Cover, switches_in};
use crate::order::stem;

const MOST_VALUES: usize = 4;
const LONGEST_CODE: usize = 60;

#[derive(Default)]
pub(crate) struct Reasons {
    pub clues: HashMap<Switch, Clue>,
    differed: HashMap<Switch, (Cover, Sighting)>,
    same: HashMap<Switch, Sighting>,
    /// Some suite reached them, and could not tell.
    unseen: HashSet<Switch>,
}

impl Reasons {
    /// Adds a suite's run of all its tests, and its repeats, which may show further differences.
    pub fn add<'a>(
        &mut self,
        suite: u32,
        whole: &'a Observation,
        repeats: impl Iterator<Item = &'a Observation>,
    ) {
        let told: HashSet<Switch> = whole.sightings.iter().map(|it| it.switch).collect();
        self.unseen.extend(switches_in(whole).filter(|switch| !told.contains(switch)));
        let runs = std::iter::once(whole).chain(repeats);
        let alike = runs.filter(|run| run.tests.len() == whole.tests.len());
        for sighting in alike.flat_map(|run| &run.sightings) {
            if sighting.differed {
                let cover = Cover { suite, test: sighting.test.unwrap_or(Cover::OUTSIDE) };
                let known = self.differed.get(&sighting.switch);
                if known.is_none_or(|(known, _)| known.test == Cover::OUTSIDE) {
                    self.differed.insert(sighting.switch, (cover, sighting.clone()));
                }
            } else {
                join(self.same.entry(sighting.switch).or_default(), sighting);
            }
        }
    }
}

fn join(known: &mut Sighting, more: &Sighting) {
    known.level = known.level.max(more.level);
    known.operands.resize(known.operands.len().max(more.operands.len()), Vec::new());
    for (known, values) in known.operands.iter_mut().zip(&more.operands) {
        for value in values {
            if known.len() <= MOST_VALUES && !known.contains(value) {
                known.push(value.clone());
            }
        }
    }
}

/// `None` where it cannot be told.
pub(crate) fn explain(job: &Job<'_>, baseline: &Baseline, switch: Switch) -> Option<(Why, Seen)> {
    let reasons = &baseline.reasons;
    let clue = reasons.clues.get(&switch)?;
    let likeliest = likeliest(job, baseline, switch)?;
    let code = |level: usize| short(job, &clue.levels.get(level)?.code);
    let plain = |value: &Option<Plain>| value.clone().filter(|it| is_public(job, it));
    if let Some((cover, sighting)) = reasons.differed.get(&switch) {
        // The mutant's own code is shown beside the reason.
        let code = code(sighting.level).filter(|_| sighting.level > 0);
        let (original, mutated) = (plain(&sighting.original), plain(&sighting.mutated));
        let (partial, place) = (sighting.level < clue.deciding, place(job, baseline, *cover));
        return Some((Why::Unchecked, Seen { code, original, mutated, partial, ..place }));
    }
    let place = place(job, baseline, likeliest);
    if let Some(sighting) = reasons.same.get(&switch).filter(|_| !reasons.unseen.contains(&switch))
    {
        let operand = |(code, values): (&String, &Vec<Option<Plain>>)| {
            let mut shown: Vec<Plain> = values.iter().filter_map(plain).take(MOST_VALUES).collect();
            let number = |it: &Plain| it.to_string().parse::<f64>().unwrap_or_default();
            shown.sort_by(|a, b| number(a).total_cmp(&number(b)));
            Some(Operand {
                code: short(job, code)?,
                more: shown.len() < values.len(),
                values: shown,
            })
        };
        let operands: Option<_> =
            clue.operands.iter().zip(&sighting.operands).map(operand).collect();
        let seen = Seen {
            file: place.file,
            code: code(sighting.level),
            lack: clue.levels.get(sighting.level).and_then(|it| it.lack),
            operands: operands.unwrap_or_default(),
            ..Seen::default()
        };
        // Nothing is known of the values in tests that cannot be instrumented.
        return baseline.opaque.is_empty().then_some((Why::SameValue, seen));
    }
    let target = &job.targets[switch as usize];
    let edit = &target.mutant.mutation;
    let values = match clue.certain? {
        Act::Skips => return Some((Why::Unchecked, Seen { skipped: true, ..place })),
        Act::ChangesValue => [&target.file.text[edit.span.range()], &edit.replacement],
    };
    let [original, mutated] = values.map(|text| plain(&Plain::of(text.trim())));
    Some((Why::Unchecked, Seen { original, mutated, partial: clue.deciding > 0, ..place }))
}

/// Where a user would add to: a test, in a file named after the source, if there is one.
fn likeliest(job: &Job<'_>, baseline: &Baseline, switch: Switch) -> Option<Cover> {
    let stem = stem(&job.targets[switch as usize].file.path);
    let rank = |cover: &Cover| {
        let file = place(job, baseline, *cover).file.unwrap_or_default();
        (cover.test == Cover::OUTSIDE, !file.rsplit('/').next().unwrap_or(&file).contains(stem))
    };
    baseline.coverage.of(switch).iter().copied().min_by_key(rank)
}

fn place(job: &Job<'_>, baseline: &Baseline, cover: Cover) -> Seen {
    let suite = &baseline.suites[cover.suite as usize];
    let test = suite.tests.get(cover.test as usize).map(|it| it.id);
    let Some((file, name)) = test.or(suite.outside).map(|id| job.context.tests.name(id)) else {
        return Seen::default();
    };
    let is_file = file != job.path_of("");
    Seen { test: test.map(|_| name), file: is_file.then_some(file), ..Seen::default() }
}

fn short(job: &Job<'_>, code: &str) -> Option<String> {
    let line = Vec::from_iter(code.lines().map(str::trim)).join(" ");
    (line.len() <= LONGEST_CODE && !line.contains('`')).then(|| job.context.secrets.redact(line))
}

/// A number from the environment can be a secret too.
fn is_public(job: &Job<'_>, value: &Plain) -> bool {
    job.context.secrets.redact(value.to_string()) == value.to_string()
}
