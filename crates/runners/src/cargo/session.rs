//! Runs trials. Each starts its test programs anew, so nothing in memory passes to the next.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use incisor_host::{Deadline, Exit, Launcher, Workspace};
use incisor_model::{Ending, Failure, Observation, Result, TestRun};
use incisor_protocol::{Session, Step, Trial, telling_line};
use incisor_syntax::rust::Check;

use super::infection::{self, Log};
use super::libtest;
use super::shared_state::{self, SharedState};
use super::suites::{Program, Standalone, Suite, Suites, base_of};
use crate::process::{OUTSIDE_SIGNALS, ending_of};

/// Roughly what a process costs before its first test.
const START_UP: Duration = Duration::from_millis(2);
/// Flags of the harness whose value is not a filter.
const FLAGS_WITH_VALUES: [&str; 4] = ["--test-threads", "--color", "--format", "-Z"];

pub(super) struct CargoSession {
    launcher: Launcher,
    base: String,
    private_dir: PathBuf,
    suites: Arc<Suites>,
    checks: Vec<Check>,
    shared_state: SharedState,
    memory_limit: u64,
}

/// How one program ended.
struct Ended {
    /// `None` if it succeeded.
    fault: Option<String>,
    output: String,
    took: Duration,
}

impl CargoSession {
    pub fn new(
        copy: &Workspace,
        suites: Arc<Suites>,
        checks: Vec<Check>,
        memory_limit: u64,
    ) -> Result<Self> {
        let private_dir = copy.private_dir().to_owned();
        let shared_state = SharedState::create(&private_dir)?;
        Ok(Self {
            launcher: copy.launcher(),
            base: base_of(copy),
            private_dir,
            suites,
            checks,
            shared_state,
            memory_limit,
        })
    }

    /// A program that had to be stopped leaves that in `seen.ending`.
    fn execute(
        &self,
        program: &Program,
        args: Vec<OsString>,
        deadline: &Deadline,
        seen: &mut Observation,
    ) -> Step<Ended> {
        let mut launch = program.launch(&self.suites.base, &self.base, &self.private_dir);
        launch.args = args;
        launch
            .env
            .push((shared_state::VARIABLE.into(), Some(self.shared_state.path.clone().into())));
        launch.memory_limit = Some(self.memory_limit);
        let began = Instant::now();
        let mut process = self.launcher.spawn(launch)?;
        let exit = process.wait(deadline);
        let output = process.take_output();
        let fault = match exit {
            Exit::Code(0) => None,
            Exit::Code(code) => Some(format!("exit code {code}")),
            Exit::Signal(signal) if !OUTSIDE_SIGNALS.contains(&signal) => {
                Some(format!("signal {signal}"))
            }
            stopped => {
                seen.ending = ending_of(stopped)?;
                None
            }
        };
        if self.shared_state.read()?.runaway {
            seen.ending = Ending::HitLimit;
        }
        seen.output.clone_from(&output);
        Ok(Ended { fault, output, took: began.elapsed() })
    }

    fn run_harness(
        &self,
        program: &Program,
        file: &str,
        tests: &[String],
        trial: &Trial<'_>,
    ) -> Step<Observation> {
        let chosen: Option<Vec<&String>> = trial
            .tests
            .map(|chosen| chosen.iter().filter_map(|&at| tests.get(at as usize)).collect());
        let args = match &chosen {
            None => program.args.clone(),
            Some(names) => {
                let flags = without_filters(&program.args).chain(["--exact".into()]);
                flags.chain(names.iter().map(OsString::from)).collect()
            }
        };
        let mut seen = Observation::default();
        let ended = self.execute(program, args, &Deadline::after(trial.time_limit), &mut seen)?;
        seen.passed = libtest::passed(&ended.output);
        if let Some(fault) = &ended.fault {
            seen.failures = libtest::failures(&ended.output, file);
            if seen.failures.is_empty() {
                let name = match chosen.as_deref() {
                    Some([only]) => only,
                    _ => libtest::PROGRAM,
                };
                let message = format!("{fault}: {}", telling_line(&ended.output));
                seen.failures.push(libtest::failure(file, name, &message));
            }
        }
        if trial.record {
            let mut by_thread = self.shared_state.take_logs()?;
            // A stable harness does not time its tests.
            let ms =
                ended.took.saturating_sub(START_UP).as_secs_f64() * 1000.0 / tests.len() as f64;
            let describe = |name: &String| TestRun {
                file: file.into(),
                name: name.clone(),
                ms,
                passed: chosen.as_ref().is_none_or(|names| names.contains(&name))
                    && !seen.failures.iter().any(|failure| failure.name == *name),
                ..TestRun::default()
            };
            seen.tests = tests.iter().map(describe).collect();
            let own = |(at, name): (u32, &String)| Some((Some(at), by_thread.remove(name)?));
            let mut logs: Vec<_> = (0..).zip(tests).filter_map(own).collect();
            logs.push((None, Log::joined(by_thread.into_values())));
            infection::record(&mut seen, self.checks_for(trial), logs);
        }
        Ok(seen)
    }

    fn run_programs(&self, tests: &[Standalone], trial: &Trial<'_>) -> Step<Observation> {
        let deadline = &Deadline::after(trial.time_limit);
        let mut seen = Observation { contained: true, passed: Some(0), ..Observation::default() };
        if trial.record {
            let unrun = |test: &Standalone| TestRun {
                file: test.file.clone(),
                name: test.name.clone(),
                ..TestRun::default()
            };
            seen.tests = tests.iter().map(unrun).collect();
        }
        let mut logs = Vec::new();
        let order = trial.tests.map_or_else(|| (0..tests.len() as u32).collect(), Vec::from);
        for (at, test) in
            order.into_iter().filter_map(|at| Some((at as usize, tests.get(at as usize)?)))
        {
            let ended =
                self.execute(&test.program, test.program.args.clone(), deadline, &mut seen)?;
            let passed = ended.fault.is_some() == test.should_fail;
            if let Some(run) = seen.tests.get_mut(at) {
                logs.push((
                    Some(at as u32),
                    Log::joined(self.shared_state.take_logs()?.into_values()),
                ));
                (run.passed, run.ms) = (passed, ended.took.as_secs_f64() * 1000.0);
            }
            if passed {
                seen.passed = seen.passed.map(|count| count + 1);
            } else {
                seen.failures.push(failure_of(test, &ended));
            }
            if seen.ending != Ending::Finished || (trial.bail && !passed) {
                break;
            }
        }
        infection::record(&mut seen, self.checks_for(trial), logs);
        Ok(seen)
    }

    /// A mutant's own code has no taps.
    fn checks_for(&self, trial: &Trial<'_>) -> &[Check] {
        if trial.mutant.is_none() { &self.checks } else { &[] }
    }
}

fn failure_of(test: &Standalone, ended: &Ended) -> Failure {
    let message = match &ended.fault {
        Some(fault) if ended.output.trim().is_empty() => fault,
        Some(_) => libtest::panic_in(&ended.output).unwrap_or(&ended.output),
        None => "it did not panic",
    };
    libtest::failure(&test.file, &test.name, message)
}

/// The user's flags for the harness, other than those that choose tests by name.
fn without_filters(args: &[OsString]) -> impl Iterator<Item = OsString> {
    let takes_value = |arg: &OsString| FLAGS_WITH_VALUES.iter().any(|flag| arg == flag);
    let is_flag = |arg: &OsString| {
        let arg = arg.to_string_lossy();
        arg.starts_with('-') && arg != "--exact" && !arg.starts_with("--skip")
    };
    let kept = (0..args.len())
        .filter(move |&at| is_flag(&args[at]) || args[..at].last().is_some_and(takes_value));
    kept.map(|at| args[at].clone())
}

impl Session for CargoSession {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation> {
        self.shared_state.begin(trial)?;
        let seen = match self.suites.by_name.get(trial.suite) {
            Some(Suite::Harness { program, file, tests }) => {
                self.run_harness(program, file, tests, trial)?
            }
            Some(Suite::Programs(tests)) => self.run_programs(tests, trial)?,
            None => Observation {
                ending: Ending::Crashed("this copy lacks the suite".into()),
                ..Observation::default()
            },
        };
        let reading = self.shared_state.read()?;
        let logged = trial.trace.then(|| self.shared_state.take_logs()).transpose()?;
        let ran =
            logged.map(|by_thread| by_thread.into_values().flat_map(|it| it.covers).collect());
        Ok(Observation {
            hits: reading.hits,
            reached: Some(reading.reached),
            ran,
            fresh: true,
            ..seen
        })
    }

    fn is_usable(&self) -> bool {
        true
    }
}
