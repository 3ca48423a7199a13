//! The instrumented build: all mutants go in, and those that the compiler names come out again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use incisor_host::{Workspace, each, lock};
use incisor_model::{Clue, Switch};
use incisor_protocol::{Attempt, Placement, Step, Stop, Target, by_file, telling_line};
use incisor_syntax::rust::{Check, Runtime};

use super::blame::{Branches, Fate, Messages, code_of};
use super::build_folder::{BuildFolder, Printed};
use super::prune::Pruning;
use super::suites::Suites;
use super::units::Units;
use super::{Cargo, left_out, lints};
use crate::shim::scratch_error;
use crate::spool::Spool;

const REFUSED: &str = "the compiler refuses its switch";
const EVALUATED: &str = "the compiler evaluates it";
const MAY_FAIL_TO_COMPILE: &str = "a `compile_fail` doctest may evaluate its function";
const LINTED: &str = "a lint that the project denies may refuse the plain edit";

pub(super) fn instrument(
    cargo: &Cargo<'_>,
    copies: &mut [Workspace],
    targets: &[Target<'_>],
) -> Step<Attempt<Placement>> {
    let Some((first, others)) = copies.split_first_mut() else {
        return Ok(Err("there is no copy".into()));
    };
    let (build_folder, runtime) = match prepare(cargo, first)? {
        Ok(prepared) => prepared,
        Err(reason) => return Ok(Err(reason)),
    };
    let mut build = Build {
        cargo,
        targets,
        build_folder: &build_folder,
        runtime,
        fates: BTreeMap::new(),
        unplaced: BTreeMap::new(),
        texts: HashMap::new(),
        clues: Vec::new(),
        checks: Vec::new(),
        branches: Branches {
            workspace_root: build_folder.metadata.workspace_root.as_std_path(),
            by_file: HashMap::new(),
        },
    };
    let (printed, messages) = match build.until_clean(first)? {
        Ok(clean) => clean,
        Err(reason) => return Ok(Err(reason)),
    };
    let suites = match Suites::gather(cargo, first, &build_folder, &printed, &messages)? {
        Ok(suites) => Arc::new(suites),
        Err(reason) => return Ok(Err(reason)),
    };
    lock(&cargo.suites).insert(first.private_dir().into(), Arc::clone(&suites));
    *lock(&cargo.checks) = std::mem::take(&mut build.checks);

    let units = Units::read(&build_folder);
    // A build script may write into the copy, or put its path anywhere.
    let members = &build_folder.metadata.workspace_members;
    let mut crates = messages.artifacts.iter().filter(|it| members.contains(&it.package_id));
    let shareable =
        !crates.any(|it| it.target.is_custom_build()) && !units.bake_paths_in(&suites.base);
    let followed = each::<_, _, Stop>(others, |copy| {
        for (path, text) in &build.texts {
            copy.write(path, text.as_bytes())?;
        }
        let own = if shareable {
            let failed = cargo.project.build(copy, &cargo.baseline_deadline())?;
            failed.map_or(Ok(Arc::clone(&suites)), |failed| Err(telling_line(&failed.output)))
        } else {
            build_again(cargo, copy)?.map(Arc::new)
        };
        Ok(own.map(|own| drop(lock(&cargo.suites).insert(copy.private_dir().into(), own))))
    })?;
    let followed: Attempt<()> = followed.into_iter().collect();
    Ok(followed.map(|()| build.placement(&first.locate(cargo.project.root), &units, &messages)))
}

fn prepare(
    cargo: &Cargo<'_>,
    copy: &Workspace,
) -> Step<Attempt<(Arc<BuildFolder>, Runtime<'static>)>> {
    if let Some(failed) = cargo.project.build(copy, &cargo.baseline_deadline())? {
        return Ok(Err(format!("the build fails ({})", telling_line(&failed.output))));
    }
    Spool::open(copy)?;
    Ok(match cargo.build_folder(copy)? {
        Ok(build_folder) => match cargo.obstacle(copy, &build_folder) {
            Some(reason) => Err(reason.into()),
            None => {
                let strays = Spool::dir(copy).join("hits-0");
                let runtime = build_folder.add_probe(cargo, copy, &strays)?;
                Ok((build_folder, runtime))
            }
        },
        Err(output) => Err(format!("cargo cannot read the project ({})", telling_line(&output))),
    })
}

/// For a copy whose sources are known to build.
fn build_again(cargo: &Cargo<'_>, copy: &Workspace) -> Step<Attempt<Suites>> {
    let build_folder = match prepare(cargo, copy)? {
        Ok((build_folder, _)) => build_folder,
        Err(reason) => return Ok(Err(reason)),
    };
    let printed = cargo.run_to_end(copy, build_folder.capture(cargo, copy))?;
    let messages = Messages::read(&printed.stdout);
    if !messages.built {
        return Ok(Err(unbuilt(&printed, &messages)));
    }
    Suites::gather(cargo, copy, &build_folder, &printed, &messages)
}

fn unbuilt(printed: &Printed, messages: &Messages) -> String {
    let why = messages
        .errors()
        .next()
        .map_or_else(|| telling_line(&printed.stderr), |it| it.message.clone());
    format!("the instrumented code does not build ({why})")
}

struct Build<'a> {
    cargo: &'a Cargo<'a>,
    targets: &'a [Target<'a>],
    build_folder: &'a BuildFolder,
    runtime: Runtime<'a>,
    fates: BTreeMap<Switch, Fate>,
    /// Those that found no place for a switch.
    unplaced: BTreeMap<Switch, &'static str>,
    /// By the owner's path.
    texts: HashMap<PathBuf, String>,
    branches: Branches<'a>,
    /// Of the texts that were written last.
    clues: Vec<(Switch, Clue)>,
    checks: Vec<Check>,
}

impl Build<'_> {
    /// Type errors hide borrow errors, and one crate's errors hide the next one's, hence the rounds.
    /// Each moves some mutant on to a more certain fate, so they end.
    fn until_clean(&mut self, copy: &mut Workspace) -> Step<Attempt<(Printed, Messages)>> {
        let mut pruning = Pruning::apply(&self.build_folder.metadata, copy)?;
        loop {
            if let Err(reason) = self.write_sources(copy)? {
                return Ok(Err(reason));
            }
            for folder in ["captures", "doctests"] {
                for path in incisor_host::entries(&self.build_folder.dir.join(folder)) {
                    incisor_host::remove(&path).map_err(|error| scratch_error(&path, &error))?;
                }
            }
            let is_stuck = |printed: &str| !self.branches.long_running(printed).is_empty();
            let launch = self.build_folder.capture(self.cargo, copy);
            let printed = self.cargo.run_until(copy, launch, is_stuck)?;
            let messages = Messages::read(&printed.stdout);
            let mut evaluated = self.branches.evaluated(&printed.stdout);
            evaluated.extend(self.branches.long_running(&printed.stdout));
            // Other errors may only follow from these, so they wait for the next round.
            if !evaluated.is_empty() {
                self.fates.extend(evaluated);
                continue;
            }
            // In plain builds, each mutant has a limit of its own.
            if !printed.has_ended {
                pruning.map(|it| it.undo(copy)).transpose()?;
                return Ok(Err("the build of the instrumented code did not end".into()));
            }
            let fates = self.branches.blame(&messages);
            let stuck = !messages.built && fates.is_empty();
            if let Some(pruned) = pruning.take_if(|it| stuck || it.has_mattered(&messages)) {
                pruned.undo(copy)?;
            } else if messages.built {
                pruning.map(|it| it.undo(copy)).transpose()?;
                return Ok(Ok((printed, messages)));
            } else if stuck {
                return Ok(Err(unbuilt(&printed, &messages)));
            } else {
                self.fates.extend(fates);
            }
        }
    }

    fn write_sources(&mut self, copy: &mut Workspace) -> Step<Attempt<()>> {
        let is_widened =
            |(&switch, fate): (&Switch, &Fate)| (*fate == Fate::Widened).then_some(switch);
        let widened: Vec<Switch> = self.fates.iter().filter_map(is_widened).collect();
        (self.clues, self.checks) = Default::default();
        for (file, mut mutations) in by_file(self.targets) {
            mutations.retain(|(switch, _)| {
                self.fates.get(switch).is_none_or(|fate| *fate == Fate::Widened)
                    && !self.unplaced.contains_key(switch)
            });
            let switched = match incisor_syntax::rust::switch(
                &file.text,
                &mutations,
                &widened,
                self.runtime,
            ) {
                Ok(switched) => switched,
                Err(error) => return Ok(Err(format!("{}: {}", file.path, error.message))),
            };
            self.unplaced.extend(switched.unplaced);
            self.clues.extend(switched.clues);
            self.checks.extend(switched.checks);
            let path = self.cargo.project.root.join(&file.path);
            let copied = copy.locate(&path);
            // A file that is written again is compiled again, with all that depends on it.
            if self.texts.get(&path) != Some(&switched.text) {
                copy.write(&path, switched.text.as_bytes())?;
                self.texts.insert(path, switched.text);
            }
            self.branches
                .by_file
                .insert(copied.canonicalize().unwrap_or(copied), switched.branches);
        }
        Ok(Ok(()))
    }

    fn placement(&self, root: &Path, units: &Units, messages: &Messages) -> Placement {
        let ignored = left_out::find(&self.build_folder.metadata, units, root, self.targets);
        let mut placement =
            Placement { ignored, clues: self.clues.clone(), ..Placement::default() };
        let ignored: BTreeSet<Switch> = placement.ignored.iter().map(|it| it.switch).collect();
        let strict = lints::are_denied(
            &self.build_folder.metadata,
            units,
            &self.cargo.project.dir,
            &self.cargo.args,
        );
        // The brackets that lints call needless are those of the switch.
        let warned: BTreeSet<Switch> = (messages.diagnostics.iter())
            .filter(|it| !["unused_parens", "unused_braces"].contains(&code_of(it)))
            .filter(|it| strict || lints::DENIED_BY_DEFAULT.contains(&code_of(it)))
            .flat_map(|it| self.branches.named_by(it))
            .map(|branch| branch.switch)
            .collect();
        // Such a doctest passes on the probe's error too, so it hides what it evaluates.
        let mut may_be_evaluated = BTreeSet::new();
        if units.texts().any(|text| text.contains("compile_fail")) {
            let branches = self.branches.by_file.values().flatten();
            may_be_evaluated.extend(branches.filter(|it| it.is_in_const_fn).map(|it| it.switch));
        }
        for (switch, target) in
            (0..).zip(self.targets).filter(|(switch, _)| !ignored.contains(switch))
        {
            match (self.fates.get(&switch), self.unplaced.get(&switch)) {
                (Some(Fate::Unbuildable(why)), _) => {
                    placement.unbuildable.push((switch, why.clone()))
                }
                (Some(Fate::Unplaced), _) => placement.unplaced.push((switch, REFUSED.into())),
                (Some(Fate::Evaluated), _) => placement.unplaced.push((switch, EVALUATED.into())),
                (_, Some(&why)) => placement.unplaced.push((switch, why.into())),
                _ if warned.contains(&switch) || (strict && !lints::leaves_names_alone(target)) => {
                    placement.unconfirmed.push((switch, LINTED.into()));
                }
                _ if may_be_evaluated.contains(&switch) => {
                    placement.unconfirmed.push((switch, MAY_FAIL_TO_COMPILE.into()));
                }
                _ => {}
            }
        }
        placement
    }
}
