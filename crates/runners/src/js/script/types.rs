//! Finds who checks types as the script runs, so that both engines refuse the same mutants.

use std::time::Duration;

use incisor_host::{Deadline, Workspace};
use incisor_model::{Observation, Switch};
use incisor_protocol::{PlainRun, Step, Target, TypeFault};
use incisor_syntax::Language;
use serde_json::{Value, json};

use super::pass::passes;
use super::step::Part;
use super::watch::Order;
use super::{Call, Scripts};
use crate::js::Package;
use crate::js::jest::Transforms;
use crate::js::typecheck::{self, Build, Checks};

/// What the scripts do before and between their runners.
#[derive(Default)]
struct Steps {
    calls: Vec<Call>,
    /// Each run of `tsc` that writes code.
    compilers: Vec<Value>,
    may_build: bool,
    failure: Option<Observation>,
}

impl Scripts<'_> {
    pub(super) fn ill_typed(
        &self,
        copies: &dyn Fn() -> Step<Vec<Workspace>>,
        targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, TypeFault)>> {
        let is_typed = |it: &&Target| Language::of(&it.file.path) == Some(Language::TypeScript);
        let first = targets.iter().find(is_typed).or(targets.first());
        // In a workspace, the compiler and its settings may be the package's own.
        let file = self.project.root.join(first.map_or("", |it| &it.file.path));
        let package = file.ancestors().find(|it| it.join("package.json").is_file());
        let project = self.project.at(package
            .filter(|it| it.starts_with(&self.project.dir))
            .unwrap_or(&self.project.dir));
        let has = |name| Package::find(&project, name).is_ok();
        let may_check = !self.is_one_call() || ["ts-jest", "ts-node"].into_iter().any(has);
        if !(self.has_configured_build() || may_check && first.is_some_and(|it| is_typed(&it))) {
            return typecheck::ill_typed(&project, &Checks::default(), None, copies, targets);
        }

        let mut made = copies()?;
        made[0].settle()?;
        let limit = self.project.options.baseline_timeout;
        let steps = self.run_steps(&made[0], &Deadline::after(limit))?;
        let may_build = steps.may_build || !made[0].written().is_empty();
        let mut checks = Checks::default();
        for call in
            steps.calls.iter().cloned().chain(self.direct_call().filter(|_| steps.calls.is_empty()))
        {
            let Some(runner) = self.open(&call)? else { continue };
            if runner.may_check_types(&made[0])? {
                let (time_limit, build_limit) = (limit, limit);
                let all =
                    PlainRun { files: &[], are_named: false, bail: false, time_limit, build_limit };
                let (plain, transforms) =
                    (runner.plain(&made[0], &all)?, runner.transforms(&made[0]));
                // A file that is taken from the cache is not checked.
                transforms.iter().for_each(Transforms::empty);
                checks.observe(&made[0], plain, &Deadline::after(limit))?;
                transforms.into_iter().for_each(|mut it| it.give());
            }
        }
        made[0].restore()?;
        let made = std::cell::RefCell::new(Some(made));
        let copies = || made.take().map_or_else(copies, Ok);
        let build = (may_build && steps.failure.is_none()).then_some(self as &dyn Build);
        let faults = typecheck::ill_typed(&project, &checks, build, &copies, targets);
        self.checks.get_or_init(|| checks);
        faults
    }

    /// Runs the configured builds and the scripts, without their runners.
    fn run_steps(&self, copy: &Workspace, deadline: &Deadline) -> Step<Steps> {
        let builds =
            self.builders().filter_map(|it| Some(it.shell(copy, it.options.build.as_ref()?, &[])));
        let mut steps = Steps { may_build: self.has_configured_build(), ..Steps::default() };
        let scripts =
            self.scripts.iter().map(|it| self.pass(it, &copy.launcher(), &[], deadline, false));
        for (pass, launch) in
            builds.map(|it| (self.watcher(&copy.launcher(), deadline, false), it)).chain(scripts)
        {
            let seen = pass.run(launch, |start, part| {
                steps.may_build |= matches!(part, Part::Builder(_));
                if matches!(part, Part::Builder(name) if name == "tsc") {
                    steps.compilers.push(json!({ "dir": start.dir, "args": start.args() }));
                }
                let Some(call) = self.call(&pass.copy, start, part) else { return Ok(None) };
                steps.calls.extend(self.takes_part(&call).then_some(call));
                Ok(Some(Order::Exit(0)))
            })?;
            if !passes(&seen) {
                steps.failure = Some(seen);
                break;
            }
        }
        Ok(steps)
    }
}

impl Build for Scripts<'_> {
    fn run(&self, copy: &Workspace, limit: Duration) -> Step<Result<Vec<Value>, Box<Observation>>> {
        // A configured build is the user's word, so no part of it is left out.
        let deadline = &Deadline::after(limit);
        if let Some(failed) = self.build(copy, deadline)? {
            return Ok(Err(failed.into()));
        }
        let steps = self.run_steps(copy, deadline)?;
        Ok(steps.failure.map_or(Ok(steps.compilers), |failed| Err(failed.into())))
    }
}
