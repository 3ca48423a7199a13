//! `incisor mutate --watch`
//!
//! Each save gets a first look, at the survivors that it is about, and then an ordinary run, which
//! alone is stored. For a test file, the first look runs on workers that have been kept ready.

mod board;
mod saves;

use std::collections::HashSet;
use std::sync::Mutex;

use incisor_host::{interrupt, lock};
use incisor_lab::{Decided, Progress, Save, plan_files, run_telling, stand_by, tested_by};
use incisor_model::{Error, Gate, Outcome, Result, Selection};
use incisor_report::terminal::{self, escape};

use super::{Args, Round};
use crate::output::{self, Output};
use crate::project::Project;
use crate::reports;
use board::Board;
use saves::{Saved, Saves};

struct Watch<'a> {
    args: &'a Args,
    project: &'a Project,
    saves: &'a Saves,
    board: Mutex<Board>,
}

/// Ends at Ctrl-C, with the outcome of the last round if that is still current.
pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    if output.json {
        let remedy = "Read .incisor/report.json after each round, or use `incisor serve`.";
        return Err(Error::input("--watch has no one result that --json could print", remedy));
    }
    interrupt::install()?;
    Saves::during(project, |saves| {
        let watch = Watch { args, project, saves, board: Mutex::default() };
        // Wrong usage ends the command. What goes wrong later, a later save may mend.
        let round = Round::begin(args, project)?;
        let plan = round.plan(&mut |text| output::notice(&text))?;
        lock(&watch.board).recall(&plan, reports::earlier(project).as_ref());
        let mut outcome = watch.judge(round, &plan);
        while watch.first_look().is_some() {
            let planned = Round::begin(args, project).and_then(|it| Ok((it.plan(&mut drop)?, it)));
            outcome = match planned {
                Ok((plan, round)) if !interrupt::requested() => watch.judge(round, &plan),
                Ok(_) => Outcome::NotMeasured,
                Err(error) => watch.fail(&error),
            };
        }
        Ok(outcome)
    })
}

impl Watch<'_> {
    fn judge(&self, round: Round<'_>, plan: &incisor_lab::Plan) -> Outcome {
        let report = match round.judge(plan, Some(&|it| self.hear(it))) {
            Ok(report) if !report.incisor.interrupted => report,
            Ok(_) => return Outcome::NotMeasured,
            Err(error) => return self.fail(&error),
        };
        self.saves.also_watch(report.incisor.inputs.as_ref());
        lock(&self.board).close_round(&report, || terminal::run(&report, self.args.length()));
        Gate::of_run(&report).outcome
    }

    fn fail(&self, error: &Error) -> Outcome {
        if interrupt::requested() {
            return Outcome::NotMeasured;
        }
        let outcome = Output { json: false }.error(error);
        board::say_waiting();
        outcome
    }

    /// Waits for a save. `None` if Ctrl-C came first.
    fn first_look(&self) -> Option<()> {
        let taken = Mutex::new(None);
        let take = || {
            let saved = self.saves.next()?;
            lock(&self.board).open_round(&saved);
            lock(&taken).replace(saved.clone());
            Some(saved)
        };
        // The run that follows meets any error again, and tells of it.
        let is_done = self.look_on_ready_workers(&take).unwrap_or(false);
        let saved = lock(&taken).take();
        let saved = saved.or_else(take)?;
        if !is_done && !interrupt::requested() {
            let _ = self.look_from_the_start(&saved);
        }
        Some(())
    }

    fn look_on_ready_workers(&self, take: &(dyn Fn() -> Option<Saved> + Sync)) -> Result<bool> {
        let root = &self.project.root;
        let (tests, survivors) = {
            let board = lock(&self.board);
            (board.test_files.clone(), board.unnoticed())
        };
        let written = |path: &&String| root.join(path).metadata().and_then(|it| it.modified()).ok();
        let Some(expected) = tests.iter().max_by_key(written) else { return Ok(false) };
        if survivors.is_empty() || !self.saves.spare(&tests) {
            return Ok(false);
        }
        let settings =
            incisor_lab::Settings { matrix: false, ..self.args.configure(self.project)?.1 };
        let mut plan = plan_files(root, survivors.values().map(String::as_str), &settings);
        plan.keep(Selection::Survivors, |_, it| survivors.contains_key(&it.id));
        let wait = || {
            self.trace(Progress::Trace("the workers are ready for a save".into()));
            let saved = take().filter(|it| it.edits_only(&tests))?;
            let mut mutants = Vec::new();
            for path in tested_by(root, &saved.paths()).ok()? {
                mutants.extend(plan.mutants().filter(|it| it.0 == path));
            }
            mutants.retain(|(_, it)| !it.is_handmade());
            lock(&self.board).expect(&mutants);
            let read = |path: &str| Some((path.to_owned(), std::fs::read(root.join(path)).ok()?));
            let files = saved.paths().into_iter().map(read).collect::<Option<_>>()?;
            let mutants = Vec::from_iter(mutants.iter().map(|(_, it)| it.id.clone()));
            (!mutants.is_empty()).then_some(Save { files, mutants })
        };
        stand_by(&plan, &settings, expected, &wait, &|it| self.trace(it), &|it| self.hear(it))
    }

    /// Takes the mutants that an edit has made, too. The journal hands its verdicts to the next run.
    fn look_from_the_start(&self, saved: &Saved) -> Result<()> {
        let (config, settings) = self.args.configure(self.project)?;
        let mut plan = self.args.plan(self.project, &config, &settings, &mut drop)?;
        let paths: HashSet<_> =
            tested_by(&self.project.root, &saved.paths())?.into_iter().collect();
        {
            let mut board = lock(&self.board);
            plan.keep(Selection::Survivors, |path, it| {
                paths.contains(path) && it.mutation.ignored.is_none() && board.is_open(&it.id)
            });
            board.expect(&Vec::from_iter(plan.mutants()));
        }
        // With a file that does not parse, the tests would only fail twice.
        if !plan.files.is_empty() && !plan.unmeasured.iter().any(|it| paths.contains(&it.path)) {
            let hear = |it: Decided<'_>| self.hear(it);
            let report = run_telling(&plan, &settings, &|it| self.trace(it), Some(&hear))?;
            lock(&self.board).take_in(&report);
        }
        Ok(())
    }

    fn hear(&self, decided: Decided<'_>) {
        lock(&self.board).note(&decided);
    }

    fn trace(&self, event: Progress) {
        if let (Progress::Trace(text), true) = (event, self.args.trace) {
            output::aside(&format!("{:8.3} {}", lock(&self.board).seconds(), escape(&text)));
        }
    }
}
