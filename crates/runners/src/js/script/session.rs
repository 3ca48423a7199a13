//! Takes the trials for several runners as one, and for those that only an exit status speaks for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use incisor_host::{Deadline, Launch, Launcher};
use incisor_model::{Ending, Observation, TestRun};
use incisor_protocol::{Attempt, Outline, Session, Step, Trial};

use super::pass::{Findings, Pass, passes};
use crate::js::jest::Transforms;
use crate::process::with_exit;
use crate::shim::ShimSession;
use crate::spool::Spool;

/// Each costs a few hundred megabytes, and a workspace may have dozens.
const MOST_OPEN: usize = 4;

/// One start of a runner.
pub(super) struct Member {
    pub name: String,
    /// From the project's folder, with a closing `/` unless it is that folder.
    pub folder: String,
    pub launch: Launch,
    pub kind: MemberKind,
    pub transforms: Option<Transforms>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberKind {
    /// A shim that takes trials.
    Shim,
    /// A program that runs all its tests and exits.
    Program,
    /// The whole script.
    Script,
}

pub(super) struct Members {
    copy: Launcher,
    members: Vec<Member>,
    /// For each suite, its member and the name that it has there.
    suites: HashMap<String, (usize, String)>,
    /// The one that was used last comes last.
    open: Vec<(usize, Box<dyn Session>)>,
    start_limit: Duration,
    unneeded: Vec<PathBuf>,
    findings: Findings,
}

impl Members {
    pub fn start(
        copy: Launcher,
        members: Vec<Member>,
        unneeded: &[PathBuf],
        start_limit: Duration,
    ) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let (suites, open, findings) = Default::default();
        let mut all =
            Self { copy, members, suites, open, start_limit, unneeded: unneeded.into(), findings };
        let mut whole = Outline::default();
        for at in 0..all.members.len() {
            let outline = match all.members[at].kind {
                MemberKind::Shim => match all.open_anew(at)? {
                    Ok(outline) => outline,
                    Err(reason) => return Ok(Err(reason)),
                },
                _ => Outline { suites: vec![all.members[at].name.clone()], ..Outline::default() },
            };
            whole.serial |= outline.serial;
            whole.shared |= outline.shared;
            whole.incomplete = whole.incomplete.or(outline.incomplete);
            for own in outline.suites {
                let mut name = format!("{}{own}", all.members[at].folder);
                if all.suites.contains_key(&name) {
                    name += &format!(" ({})", at + 1);
                }
                whole.suites.push(name.clone());
                all.suites.insert(name, (at, own));
            }
        }
        Ok(Ok((Box::new(all), whole)))
    }

    fn open_anew(&mut self, at: usize) -> Step<Attempt<Outline>> {
        self.open.retain(|(other, _)| *other != at);
        if self.open.len() == MOST_OPEN {
            self.open.remove(0);
        }
        let launch = &self.members[at].launch;
        let mut started = ShimSession::start_in(&self.copy, launch.clone(), self.start_limit)?;
        // Another's global set-up may hold the port that this one's needs.
        if started.is_err() && !self.open.is_empty() {
            self.open.clear();
            started = ShimSession::start_in(&self.copy, launch.clone(), self.start_limit)?;
        }
        Ok(started.map(|(session, outline)| {
            self.open.push((at, session));
            outline
        }))
    }

    fn ask_shim(&mut self, at: usize, trial: &Trial<'_>) -> Step<Observation> {
        let serves = |(other, it): &(usize, Box<dyn Session>)| {
            *other == at && it.is_usable() && (!trial.fresh || it.can_be_fresh())
        };
        if let Some(place) = self.open.iter().position(serves) {
            self.open[place..].rotate_left(1);
        } else if let Err(why) = self.open_anew(at)? {
            return Ok(Observation { ending: Ending::Crashed(why), ..Observation::default() });
        }
        let last = self.open.len() - 1;
        let transforms = &mut self.members[at].transforms;
        // The baseline is over, so the other workers have given what they have, and this one gives no more.
        transforms.take_if(|_| trial.mutant.is_some()).inspect(Transforms::take);
        let seen = self.open[last].1.run(trial)?;
        transforms.iter_mut().filter(|_| trial.record).for_each(Transforms::give);
        Ok(seen)
    }

    /// With no shim, the instrumented code learns of the mutant and reports through the spool.
    fn run_whole(&self, member: &Member, trial: &Trial<'_>) -> Step<Observation> {
        let mut spool = Spool::open_in(&self.copy)?;
        spool.begin(trial.mutant)?;
        let (began, launch) = (Instant::now(), member.launch.clone());
        let deadline = &Deadline::after(trial.time_limit);
        let mut seen = if member.kind == MemberKind::Script {
            let (copy, findings, unneeded) = (self.copy.clone(), &self.findings, &self.unneeded);
            Pass { copy, findings, unneeded, deadline: deadline.clone(), is_instrumented: true }
                .run(launch, |_, _| Ok(None))?
        } else {
            let mut process = self.copy.spawn(launch)?;
            let exit = process.wait(deadline);
            with_exit(Observation::default(), exit, process.take_output())?
        };
        let covers = spool.collect();
        let name = format!("(all tests of {})", member.name);
        seen.failures.iter_mut().for_each(|failure| failure.name.clone_from(&name));
        let passed = passes(&seen);
        (seen.passed, seen.reached) =
            (Some(passed.into()), trial.mutant.map(|it| covers.contains(&it)));
        let ms = began.elapsed().as_secs_f64() * 1000.0;
        seen.tests.extend(trial.record.then_some(TestRun {
            name,
            ms,
            passed,
            covers,
            ..TestRun::default()
        }));
        Ok(seen)
    }
}

impl Session for Members {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation> {
        let (at, suite) = self.suites[trial.suite].clone();
        let trial = Trial { suite: &suite, ..trial.clone() };
        let seen = match self.members[at].kind {
            MemberKind::Shim => self.ask_shim(at, &trial)?,
            _ => self.run_whole(&self.members[at], &trial)?,
        };
        Ok(from_folder(&self.members[at].folder, seen))
    }

    fn warm_up(&mut self, suite: &str, limit: Duration) {
        let (at, own) = &self.suites[suite];
        if let Some((_, session)) = self.open.iter_mut().find(|(other, _)| other == at) {
            session.warm_up(own, limit);
        }
    }

    /// The engine restarts a lone runner, as it then keeps what the global set-up has written.
    fn is_usable(&self) -> bool {
        self.members.len() > 1 || self.open.iter().all(|(_, it)| it.is_usable())
    }

    fn can_be_fresh(&self) -> bool {
        self.members.len() > 1 || self.open.iter().all(|(_, it)| it.can_be_fresh())
    }
}

/// A runner names its test files from its own folder.
pub(super) fn from_folder(folder: &str, mut seen: Observation) -> Observation {
    let failed = seen.failures.iter_mut().map(|it| &mut it.file);
    for file in failed.chain(seen.tests.iter_mut().map(|it| &mut it.file)) {
        file.insert_str(0, folder);
    }
    seen
}
