//! A plain run: the script runs as it is, and incisor starts each runner at the script's word.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use incisor_host::{Deadline, Workspace, lock};
use incisor_model::{Ending, Observation};
use incisor_protocol::{PlainRun, Step};

use super::pass::{note, passes};
use super::session::from_folder;
use super::watch::Order;
use super::{Call, Scripts};
use crate::process::UNNAMED_TEST;
use crate::shim;

impl Scripts<'_> {
    pub(super) fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = &Deadline::after(run.time_limit);
        if let Some(failed) = self.build(copy, deadline)? {
            return Ok(failed);
        }
        let known = lock(&self.only_calls).get(copy.private_dir()).cloned();
        if let Some(call) = known {
            return Ok(self.start_plain(copy, &call, run, deadline)?.unwrap_or_default());
        }
        let takes_over = !self.runs_whole.load(Ordering::Relaxed);
        let (mut seen, calls) = self.pass_plain(copy, run, deadline, takes_over)?;
        // Until a run has passed, none has a mutant. A later step may need the runner's own output.
        let is_unexplained = seen.ending == Ending::Finished
            && seen.failures.first().is_some_and(|it| it.name == UNNAMED_TEST);
        if is_unexplained && !calls.is_empty() && !self.has_passed.load(Ordering::Relaxed) {
            let (whole, _) = self.pass_plain(copy, run, deadline, false)?;
            if passes(&whole) {
                self.runs_whole.store(true, Ordering::Relaxed);
                seen = whole;
            }
        } else if let ([call], true) = (&calls[..], self.is_one_call()) {
            lock(&self.only_calls).insert(copy.private_dir().into(), call.clone());
        }
        self.has_passed.fetch_or(passes(&seen), Ordering::Relaxed);
        Ok(seen)
    }

    /// Also returns the runners that incisor has started, which it does only if it `takes_over`.
    fn pass_plain(
        &self,
        copy: &Workspace,
        run: &PlainRun<'_>,
        deadline: &Deadline,
        takes_over: bool,
    ) -> Step<(Observation, Vec<Call>)> {
        let mut all = Observation { fresh: true, ..Observation::default() };
        let (mut calls, mut visited, mut has_released) = (Vec::new(), Vec::new(), false);
        for script in &self.scripts {
            if visited.contains(&script.dir) || run.bail && !passes(&all) {
                continue;
            }
            let files = if self.is_undriven() { files_for(self, &script.dir, run) } else { None };
            let files: Vec<String> =
                files.iter().flatten().map(|it| it.display().to_string()).collect();
            let (pass, launch) = self.pass(script, &copy.launcher(), &files, deadline, false);
            let mut ended = pass.run(launch, |start, part| {
                let Some(call) = self.call(&pass.copy, start, part) else { return Ok(None) };
                visited.push(call.dir.clone());
                if !self.takes_part(&call) {
                    return Ok(Some(Order::Exit(0)));
                }
                note(&self.findings.ran, &call.name);
                if call.driven.is_none() || !takes_over {
                    // As in the fast engine, a runner that tells nothing stands for one test.
                    all.passed = Some(all.passed.unwrap_or(0) + 1);
                    has_released = true;
                    return Ok(Some(Order::Release(self.runner_args(&call.dir))));
                }
                if !run.bail || passes(&all) {
                    let seen = self.start_plain(copy, &call, run, deadline)?;
                    seen.into_iter().for_each(|seen| add(&mut all, seen));
                    calls.push(call);
                }
                Ok(Some(Order::Exit(u8::from(!passes(&all)))))
            })?;
            if !passes(&all) && ended.ending == Ending::Finished {
                ended = Observation::default();
            }
            add(&mut all, ended);
        }
        if let Some(call) =
            self.direct_call().filter(|_| calls.is_empty() && !has_released && passes(&all))
        {
            self.start_plain(copy, &call, run, deadline)?
                .into_iter()
                .for_each(|it| add(&mut all, it));
        }
        // A script that runs whole is the same command on both engines.
        all.passed = all.passed.filter(|_| takes_over && !(calls.is_empty() && has_released));
        Ok((all, calls))
    }

    /// `None` if the run is of some files, and none of them is this runner's.
    fn start_plain(
        &self,
        copy: &Workspace,
        call: &Call,
        run: &PlainRun<'_>,
        deadline: &Deadline,
    ) -> Step<Option<Observation>> {
        let (Some(runner), Some(files)) = (self.open(call)?, files_for(self, &call.dir, run))
        else {
            return Ok(None);
        };
        let launch = runner.plain(copy, &PlainRun { files: &files, ..*run })?;
        let seen = shim::observe(copy, launch, deadline)?;
        Ok(Some(from_folder(&self.folder_of(&call.dir), seen)))
    }
}

/// The run's files as a runner in `dir` would name them. `None` if it has none of them.
fn files_for(scripts: &Scripts<'_>, dir: &Path, run: &PlainRun<'_>) -> Option<Vec<PathBuf>> {
    let folder = scripts.folder_of(dir);
    let inside = run.files.iter().filter_map(|file| file.strip_prefix(&folder).ok());
    Some(inside.map(PathBuf::from).collect::<Vec<_>>())
        .filter(|it| it.is_empty() == run.files.is_empty())
}

fn add(all: &mut Observation, part: Observation) {
    if all.ending == Ending::Finished {
        all.ending = part.ending;
    }
    all.passed = all.passed.into_iter().chain(part.passed).reduce(|a, b| a + b);
    all.failures.extend(part.failures);
    all.escaped.extend(part.escaped);
    all.modules.extend(part.modules);
    all.output += &part.output;
}
